"""A test command taken apart at its `&&`, so that each step has a result and a failed one stops no other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from judge.languages import LANGUAGES
from judge.languages.protocol import Commands, Language, ProjectFiles
from judge.languages.shell import as_link, chain, program_of
from judge.languages.shell import only_checks as only_checks
from judge.types.runs import STEP_MARK, STEPS_RECORD

_DEEPEST_SCRIPT = 8
_MOST_STEPS = 40
_MOST_PARTS_OF_A_BUILD = 5  # a longer script that neither tests nor checks is one step
_REPORTS = 'cat "$JUDGE_OUT"/*.xml 2>/dev/null | cksum'
# The record is written last, from the shell's own variables, and the exit code stays that of the first failure.
_RUN_STEP = """echo "{mark}{number}"; judge_reports=$({reports})
{{ {command}
}} && judge_exit=0 || judge_exit=$?
[ "$judge_reports" = "$({reports})" ] && judge_reported=false || judge_reported=true
judge_steps="$judge_steps[$judge_exit,$judge_reported],"; [ "$judge_status" != 0 ] || judge_status=$judge_exit"""


@dataclass(frozen=True)
class Scripts:
    """What the judge runs for a project's test command."""

    whole: str
    some: str  # runs only `$JUDGE_TEST_FILES`; empty if it cannot be derived
    steps: tuple[str, ...]  # the name of each step of `whole`, such as `eslint`
    language: Language | None  # whose test runner it calls


def _expanded(step: str, project: ProjectFiles, depth: int = 0) -> Iterator[str]:
    """A call of one of the project's own scripts is replaced by that script's steps."""
    inner = next(filter(None, (language.expand(step, project) for language in LANGUAGES)), None)
    if inner is None or depth > _DEEPEST_SCRIPT:
        yield step
    else:
        for each in inner:
            yield from _expanded(each, project, depth + 1)


def _recognised(step: str, project: ProjectFiles) -> tuple[Language, Commands] | None:
    return next(((each, found) for each in LANGUAGES if (found := each.recognise(step, project))), None)


def _steps_of(links: Sequence[str], project: ProjectFiles) -> list[str]:
    steps: list[str] = []
    has_tested = False
    for link in links:
        parts = list(_expanded(link, project))
        if any(_recognised(part, project) for part in parts):
            has_tested = True
        elif len(parts) > _MOST_PARTS_OF_A_BUILD and not any(map(only_checks, parts)):
            parts = [link]
        else:
            # Two scripts may call one check. Before the tests, a step that repeats may still prepare something.
            parts = [part for part in parts if part not in steps or not (has_tested or only_checks(part))]
        steps += parts
    return steps


def _script(preamble: str, commands: Sequence[str]) -> str:
    if len(commands) == 1:
        return preamble + commands[0]
    steps = (
        _RUN_STEP.format(mark=STEP_MARK, number=number, command=command, reports=_REPORTS)
        for number, command in enumerate(commands)
    )
    end = f'echo "[${{judge_steps%,}}]" > "$JUDGE_OUT/{STEPS_RECORD}"; exit "$judge_status"'
    return "\n".join([f"{preamble}judge_steps= judge_status=0", *steps, end])


def _own_report(command: str, number: int) -> str:
    return f'JUNIT_XML="$JUDGE_OUT/step-{number}.xml"; {command}'


def _names(steps: Sequence[str]) -> tuple[str, ...]:
    """Each step's program, or all of it where two steps call the same one."""
    programs = list(map(program_of, steps))
    return tuple(name if programs.count(name) == 1 else step for name, step in zip(programs, steps, strict=True))


def _with_checks_chained(test: str) -> str:
    """In a workflow, a linter on a line of its own fails the script. `sh` would forget its result."""
    first, _, rest = test.strip().partition("\n")
    is_lone_check = only_checks(first) and as_link(first) == first and not re.search(r"[#;&|\\]", first)
    if not (is_lone_check and rest.strip()):
        return test
    rest = _with_checks_chained(rest.strip())
    chained = f"{first} && {rest}"
    return chained if chain(chained) == ("", [first, *chain(rest)[1]]) else test


def scripts_for(test: str, project: ProjectFiles) -> Scripts:
    preamble, links = chain(_with_checks_chained(test))
    steps = _steps_of(links, project)
    if len(steps) > _MOST_STEPS:
        steps = links if len(links) <= _MOST_STEPS else [" && ".join(links)]
    if len(steps) == 1:
        preamble, steps = "", [preamble + steps[0]]
    runners = {n: found for n, step in enumerate(steps) if (found := _recognised(step, project))}
    later = list(runners)[1:]
    whole = [runners[n][1].test if n in runners else step for n, step in enumerate(steps)]
    whole = [_own_report(command, n) if n in later else command for n, command in enumerate(whole)]
    return Scripts(
        whole=_script(preamble, whole),
        some=_narrowed(preamble, steps, {n: commands for n, (_, commands) in runners.items()}),
        steps=_names(steps),
        language=next((language for language, _ in runners.values()), None),
    )


def _only_names_other_files(later: Commands, first: Commands) -> bool:
    """As `pytest examples` does after `pytest -q tests`. Then the first can run the files of both."""

    def paths(commands: Commands) -> set[PurePosixPath]:
        return set(map(PurePosixPath, set(commands.test.split()) - set(commands.test_some.split())))

    overlap = any(a.is_relative_to(b) or b.is_relative_to(a) for a in paths(later) for b in paths(first))
    adds_nothing = bool(later.test_some) and set(later.test_some.split()) <= set(first.test_some.split())
    return adds_nothing and bool(paths(later) and paths(first)) and not overlap


def _narrowed(preamble: str, steps: Sequence[str], runners: dict[int, Commands]) -> str:
    """The first runner's narrow form, after the steps that may build something for it."""
    if not runners or any("JUNIT_XML" in step for n, step in enumerate(steps) if n not in runners):
        return ""
    (number, commands), *later = runners.items()
    if not all(_only_names_other_files(each, commands) for _, each in later):
        return ""
    before = [step for step in steps[:number] if not only_checks(step)]
    moves = any(re.match(r"\s*(?:cd|pushd)\s", step) for step in (*preamble.split(";"), *before))
    if moves or not commands.test_some:
        return ""
    return preamble + "".join(f"{{ {step}\n}} || true\n" for step in before) + commands.test_some
