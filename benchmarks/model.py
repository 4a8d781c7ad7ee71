"""A model's inputs on real regressions and on piles of rivals, with recorded replies.

A stand-in on this machine takes the model's place. It saves each of the judge's prompts as NAME.prompt.md, and replies
with NAME.reply.md if that is there, or else with nothing. Have a model that sees only the prompt write each reply.
Then run again: the later rounds' prompts appear once the earlier ones have replies.
"""

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from judge.app.branches import open_base
from judge.app.session import judge_contest, open_model, open_session
from judge.files import MEGABYTE, read_text
from judge.scoring.table import plain
from judge.sources.branches import local_candidates
from judge.sources.contest import build_contest
from judge.types.contest import Subject
from judge.types.trials import Behaviour, Trial
from measure import git


@contextmanager
def stand_in(folder: Path) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
            prompt = "\n\n".join(each["content"] for each in messages)
            name = hashlib.sha256(prompt.encode()).hexdigest()[:16]
            if '"winner"' not in messages[0]["content"]:  # comparisons are not measured here
                (folder / f"{name}.prompt.md").write_text(prompt + "\n", "utf-8")
            recorded = folder / f"{name}.reply.md"
            reply = recorded.read_text("utf-8") if recorded.exists() else ""
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": reply}}]}).encode())

        def log_message(self, *_: object) -> None:
            pass

    folder.mkdir(parents=True, exist_ok=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


@contextmanager
def contest_of(made: dict, branch: str, flags: dict) -> Iterator[tuple]:
    """A contest of one branch, with its repository and settings."""
    repo = Path(made["repo"])
    with open_base(repo, "main", flags) as base:
        issue = read_text(Path(made["issue_file"]), MEGABYTE)
        contest = build_contest(
            base.repository,
            title=issue.partition("\n")[0],
            issue_text=issue,
            subject=Subject(base="main", base_commit=base.commit),
            candidates=local_candidates(base.repository, repo, [branch], base.commit, False, lambda _: False),
            settings=base.settings,
        )
        yield contest, base.repository, base.settings


def apply_fix(row: dict, source: Path, repo: Path) -> bool:
    """Makes the branch `fixed`: the change, with the source of the later fix. False if that does not apply."""
    fix = subprocess.check_output(["git", "-C", source, "diff", "-U1", f"{row['fix']}^", row["fix"], "--", "django"])
    git(repo, "checkout", "-q", "-B", "fixed", "change")
    if subprocess.run(["git", "-C", repo, "apply", "--index", "-C0"], input=fix).returncode:
        return False
    git(repo, "commit", "-q", "-m", "Fix")
    return True


def is_mended(shown: Trial, fixed: Behaviour) -> bool:
    """With the later fix it ends as it did before the change, or at least its new exception is gone."""
    stops_raising = shown.behaviours["change"].kind == "raises" and fixed.kind != "raises"
    return stops_raising or (shown.base is not None and shown.base.id == fixed.id)


def judge_row(row: dict, made: dict, flags: dict, source: Path) -> dict:
    """The later fix enters the repository only once the verdict is in."""
    kept = []
    with contest_of(made, "change", flags) as parts:
        verdict = judge_contest(*parts, trusted=True, progress=progress, keep=kept.append)
    asked = {each.id for each in verdict.questions}
    shown = [each for each in kept[0].trials if each.source == "model" and each.id in asked]
    mended: set[str] | None = set()
    if shown and row["fix"] and not apply_fix(row, source, Path(made["repo"])):
        mended = None
    elif shown and row["fix"]:
        with (
            contest_of(made, "fixed", flags) as parts,
            open_session(*parts, trusted=True, prefer_container=False, progress=progress) as session,
        ):
            again = session.pipeline.evidence(lambda _: None, verdict.review.inputs).trials
        fixed = {each.id: each.behaviours["fixed"] for each in again if "fixed" in each.behaviours}
        mended = {each.id for each in shown if each.id in fixed and is_mended(each, fixed[each.id])}
    return {
        "found": None if mended is None else any(each.id in mended for each in shown),
        "standing": verdict.ranking[0].standing,
        "problems": verdict.review.problems,
        "shown": [f"`{t.input}`: {plain(t.base, t)!r}, then {plain(t.behaviours['change'], t)!r}" for t in shown],
    }


def progress(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def materialised(arguments: argparse.Namespace, id: str) -> dict:
    saved = arguments.folder / "rows" / f"{id}.json"
    if not saved.exists():
        shutil.rmtree(saved.with_suffix(""), ignore_errors=True)
        script = arguments.regressions.with_name("materialise.py")
        saved.write_bytes(
            subprocess.check_output([sys.executable, script, arguments.django, id, saved.with_suffix("")])
        )
    return json.loads(saved.read_bytes())


def regressions(arguments: argparse.Namespace, url: str) -> None:
    """Saves one file for each row, and does not judge again those that are there."""
    rows = map(json.loads, arguments.regressions.read_text("utf-8").splitlines())
    path, outcomes = os.environ["PATH"], []
    for row in (each for each in rows if re.search(arguments.only, each["id"])):
        saved, made = arguments.folder / f"{row['id']}.json", materialised(arguments, row["id"])
        os.environ["PATH"] = made["python_bin"] + os.pathsep + path
        flags = {"test": made["test_command"], "llm-url": url, "llm-model": "recorded", "search": "0"}
        flags["cache-dir"] = str(arguments.folder / "runs")
        if arguments.prompts_only:
            with contest_of(made, "change", flags) as parts:
                open_model(*parts).inputs_ahead()
            continue
        if not saved.exists():
            saved.write_text(json.dumps(judge_row(row, made, flags, arguments.django), indent=1))
        result = json.loads(saved.read_bytes())
        words = {True: "the known break is shown", False: "missed", None: "the fix does not apply"}
        print(f"- {row['id']}: {words[result['found']] if row['fix'] else 'a control'}", flush=True)
        print(*(f"  - {each}" for each in result["shown"]), sep="\n")
        outcomes += [result["found"]] if row["fix"] else []
    if outcomes:
        print(f"\nThe known break is shown for {outcomes.count(True)} of {len(outcomes)} regressions.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve(), help="for prompts, replies and results")
    parser.add_argument("--regressions", metavar="FILE", type=Path, help="regressions.jsonl, with its materialise.py")
    parser.add_argument("--django", metavar="GIT_DIR", type=Path, help="where its commits are")
    parser.add_argument("--only", metavar="PATTERN", default="", help="rows whose id matches this")
    parser.add_argument("--prompts-only", action="store_true", help="save the first prompts, and run no test")
    parser.add_argument("--rivals", nargs=argparse.REMAINDER, help="run rivals.py with the arguments that follow")
    arguments = parser.parse_args()
    if not arguments.rivals and not (arguments.regressions and arguments.django):
        parser.error("give --regressions with --django, or --rivals")
    with stand_in(arguments.folder / "prompts") as url:
        if not arguments.rivals:
            regressions(arguments, url)
            return
        flags = [*([] if "--" in arguments.rivals else ["--"]), "--llm-url", url, "--llm-model", "recorded"]
        subprocess.run([sys.executable, Path(__file__).with_name("rivals.py"), *arguments.rivals, *flags], check=True)


if __name__ == "__main__":
    main()
