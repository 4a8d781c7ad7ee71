"""ruff and bandit, run on copies under names of our own, where no configuration or comment can steer them."""

import json
import logging
import re
import subprocess
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from judge.errors import InfrastructureError
from judge.languages.novelty import Lint
from judge.prose import code
from judge.types.analysis import Severity

RUFF_SECONDS = 300

_FAULTS = ("F", "PLE", "E722", "B002", "B006", "B012", "B015", "B016", "B018", "B025", "T100")
_STYLE = ("E401", "E7", "W291", "W293", "W605", "N801", "N802", "N803", "N806", "S110", "F403", "F541")
_PLAIN_MESSAGE = re.compile(r"(?:[\w ,.;:()-]|`[\w .*=!-]{1,80}`)+", re.ASCII)

# Asserts, bare imports, commands without a shell, `random`, and passwords, which the secret scan finds better.
_BANDIT_IGNORES = re.compile(r"B(?:101|10[567]|11[02]|308|311|4\d\d|60[367])")
_GRAVE = {
    "B102": "`exec` runs text as code.",
    "B307": "`eval` runs text as code.",
    "B301": "Unpickling can run arbitrary code.",
    "B302": "Loading with `marshal` can run arbitrary code.",
    "B506": "`yaml.load` without a safe loader can run arbitrary code.",
    "B602": "A command runs through a shell.",
    "B604": "A command runs through a shell.",
    "B605": "A command runs through a shell.",
    "B608": "SQL is built from strings.",
}
# bandit takes "Select a file from {folder}" for SQL.
_SQL = re.compile(
    r"\b(?:SELECT|DELETE|INSERT|UPDATE)\s|(?i:select\s+\*|\bwhere\b.{1,80}(?:[=<>]|like|in ?\()|values\s*\()"
)


@contextmanager
def _copies(texts: Collection[str]) -> Iterator[tuple[str, dict[str, str]]]:
    with TemporaryDirectory(prefix="judge-lint-") as folder:
        copies = {str(Path(folder).resolve() / f"m{index}.py"): text for index, text in enumerate(texts)}
        for path, text in copies.items():
            # The text is UTF-8 now, whatever its coding line says.
            head = "\n".join(text.split("\n", 2)[:2])
            recoded = re.sub(r"(?m)^(\s*#.*)$", lambda line: line[0].replace("coding", "c0ding"), head)
            Path(path).write_text(recoded + text[len(head) :], encoding="utf-8", errors="replace")
        yield folder, copies


def ruff_lints(texts: Collection[str]) -> dict[str, list[Lint]]:
    from ruff.__main__ import find_ruff_bin  # type: ignore[import-untyped, unused-ignore]

    options = ["--isolated", "--ignore-noqa", "--no-cache", "--no-respect-gitignore", "--exit-zero"]
    rules = [f"--select={','.join(_FAULTS + _STYLE)}", "--ignore=F405", "--target-version=py314"]
    lints = defaultdict(list)
    with _copies(texts) as (folder, copies):
        try:
            command = [find_ruff_bin(), "check", *options, *rules, "--output-format=json-lines", "."]
            done = subprocess.run(command, cwd=folder, env={}, capture_output=True, check=True, timeout=RUFF_SECONDS)
        except (OSError, subprocess.SubprocessError) as error:
            raise InfrastructureError(f"ruff did not run: {code(str(error))}. Install the judge again.") from None
    for entry in map(json.loads, done.stdout.splitlines()):
        rule, message = entry["code"] or "invalid-syntax", entry["message"]
        if rule != "invalid-syntax":
            # A message may quote the code, which must stay inside a code span and may hold a secret.
            message = re.sub(r" from line \d+", "", message)
            message = f"{message.rstrip('.')}." if _PLAIN_MESSAGE.fullmatch(message) else f"Breaks ruff's {code(rule)}."
            severity: Severity = "medium" if rule.startswith(_FAULTS) and rule not in _STYLE else "low"
            lints[copies[entry["filename"]]].append(
                Lint("readability", rule, entry["location"]["row"], message, severity)
            )
    return lints


def bandit_lints(texts: Collection[str]) -> dict[str, list[Lint] | None]:
    """None for a text that bandit gave up on."""
    if not texts:
        return {}
    from bandit.core import config, manager

    logging.getLogger("bandit").setLevel(logging.CRITICAL)  # or it prints progress and candidates' code
    with _copies(texts) as (_, copies):
        bandit = manager.BanditManager(config.BanditConfig(), "file", quiet=True, ignore_nosec=True)
        bandit.files_list = list(copies)
        bandit.run_tests()
    lints: dict[str, list[Lint]] = {text: [] for text in texts}
    lines = {path: text.split("\n") for path, text in copies.items()}
    for issue in bandit.results:
        if lint := _bandit_note(issue, lines[issue.fname]):
            lints[copies[issue.fname]].append(lint)
    return {**lints, **{copies[path]: None for path, _ in bandit.skipped}}


def _bandit_note(issue: Any, lines: list[str]) -> Lint | None:
    rule, severity = issue.test_id, issue.severity.lower()
    if _BANDIT_IGNORES.fullmatch(rule):
        return None
    if rule == "B608" and issue.confidence == "LOW":
        span = [issue.lineno, *issue.linerange]
        if not _SQL.search(" ".join(lines[min(span) - 1 : max(span)])):
            return None
    fixed_command = rule in ("B602", "B605") and severity == "low"
    if rule in _GRAVE:
        return Lint("security", rule, issue.lineno, _GRAVE[rule], "medium" if fixed_command else "high")
    summary = issue.text.partition(". ")[0].rstrip(".")
    return Lint("security", rule, issue.lineno, f"bandit says {code(summary)}.", severity)
