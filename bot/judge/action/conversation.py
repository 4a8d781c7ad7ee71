"""The comment that started a run: what it asks for, and the judge's reply."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from judge.action.report import StepReport
from judge.errors import InputError
from judge.github import comments
from judge.github.answers import Receipt
from judge.github.api import GitHub
from judge.github.connection import RefusedError
from judge.github.events import CommentEvent
from judge.github.maintainers import ReviewedContest
from judge.github.runner import Log
from judge.github.snapshot import Snapshot
from judge.github.syntax import Command, parse_command
from judge.prose import code, name, names
from judge.report.ballot import read_ticks
from judge.report.escaping import markdown
from judge.report.markdown import try_reply
from judge.report.record import MARKER
from judge.types.contest import Answer
from judge.types.verdict import Verdict


@dataclass(kw_only=True)
class Conversation:
    github: GitHub
    event: CommentEvent
    report: StepReport
    log: Log
    may_post: bool  # only the job that publishes may

    def command(self) -> Command | None:
        """What the comment asks for, if its author may ask. Withdrawing a command asks for a new verdict."""
        if self.event.body.startswith(MARKER):
            return self._ticks()
        command, mistake = None, ""
        with suppress(InputError):
            command = parse_command(self.event.earlier_body) and Command(kind="run")
        try:
            command = parse_command(self.event.body) or command
        except InputError as error:
            mistake = str(error)
        if not command and not mistake:
            self.report.notices(["The comment is no `/judge` command."])
        elif not self._may_command(self.event.author):
            return None
        elif mistake:
            self._say(mistake)
        return command

    def check(self, command: Command, contests: Sequence[ReviewedContest], snapshot: Snapshot) -> bool:
        """Whether the command can be carried out. If not, the reply says why."""
        if problem := self._problem(command, contests, snapshot):
            self._say(problem)
        return not problem

    def show_trials(self, verdict: Verdict) -> None:
        self._post(try_reply(verdict))

    def _problem(self, command: Command, contests: Sequence[ReviewedContest], snapshot: Snapshot) -> str:
        labels = {candidate.label for contest in contests for candidate in contest.found.candidates}
        known = {thread.subject.number for thread in snapshot.read(command.numbers)}
        written = [c for thread in snapshot.read([self.event.number]) for c in thread.comments if c.id == self.event.id]
        if command.label and command.label not in labels:
            others = f" The candidates are {names(labels, 10)}." if labels else ""
            return f"{name(command.label)} is not a candidate here.{others}"
        if unknown := [f"#{number}" for number in command.numbers if number not in known]:
            return f"This repository has no {names(unknown, 10)}."
        if command.kind != "run" and any(comment.edited_by_another for comment in written):
            return "That comment was edited, and GitHub does not show that its author did it. Write a new one."
        if any(self.event.id in contest.answers.unknown for contest in contests):
            question, letter = map(code, command.answer)
            return f"The verdict shows no option {letter} for {question}. `/judge reset` asks the questions again."
        if command.kind == "try" and not any(contest.candidates for contest in contests):
            return "No candidate may run here, so nothing was tried."
        return ""

    def _ticks(self) -> Command | None:
        event, before = self.event, read_ticks(self.event.earlier_body)
        ticked = [pair for pair in read_ticks(event.body).items() if pair not in before.items()]
        if not ticked or not event.earlier_body or event.author != self.github.viewer:
            self.report.notices(["No box of the verdict was ticked."])
            return None
        if not self._may_command(event.sender):
            return None
        for question, option in ticked if self.may_post else ():
            receipt = Receipt.of_tick(Answer(question, option, event.sender), event.edited_at, event.number)
            comments.post_receipt(self.github, receipt)
        return Command(kind="run")

    def _may_command(self, login: str) -> bool:
        if not (allowed := self.github.can_write(login)):
            self.report.notices([f"Only people with write access can use `/judge`; {code(login)} has none."])
        return allowed

    def _say(self, sentence: str) -> None:
        self.report.notices([sentence])
        self._post(markdown(sentence, in_table=False))

    def _post(self, text: str) -> None:
        if self.may_post:
            try:
                comments.reply(self.github, self.event, text)
            except RefusedError as error:
                self.log.warning(str(error))
