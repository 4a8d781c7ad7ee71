"""The settings file and the workflow that `judge init --write` saves."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

import yaml

from judge.errors import InputError
from judge.git.program import ask_checkout
from judge.prose import code, one_line
from judge.report.init import BaseTrial
from judge.settings import OPTIONS
from judge.settings.file import SETTINGS_PATHS

WORKFLOW_PATHS = (".github/workflows/judge.yml", ".github/workflows/judge.yaml")
_THIS_MACHINE = ("sandbox", "jobs", "cache-dir", "container-network")
_HEADING = "# Settings for agent-pr-judge, read from the base branch. Each is named like a flag of `judge branches`.\n"
_CHOSEN = "\n# The judge chose these from the project's files, and follows those files as they change:\n"


def write_starter_files(checkout: Path, trial: BaseTrial, flags: Mapping[str, object]) -> list[str]:
    """Returns a sentence about each file. One that is there, or on the base, in any spelling, is kept."""
    top = ask_checkout(checkout, "rev-parse", "--show-toplevel")
    if not top:
        raise InputError(f"{code(str(checkout))} has no working tree to write in. Use `--write` in an ordinary clone.")
    root = Path(top)
    near = [path for pattern in ("*", "*/*") for path in root.glob(f".[gG][iI][tT][hH][uU][bB]/{pattern}")]
    present = [*(path.relative_to(root).as_posix() for path in near), *trial.contest.base_paths]
    settings = [path for path in present if path.lower() in SETTINGS_PATHS]
    workflows = [path for path in present if path.lower() in WORKFLOW_PATHS]
    workflows += [path.relative_to(root).as_posix() for path in near if _calls_the_judge(path)]
    workflow = files("judge").joinpath("templates", "workflow.yml").read_text(encoding="utf-8")
    sentences = [
        _write(root, SETTINGS_PATHS[0], _settings_text(trial, flags), settings),
        _write(root, WORKFLOW_PATHS[0], workflow, workflows),
    ]
    if not workflows:
        sentences.append(
            "In the workflow, replace `OWNER` with the account that hosts the judge. Then commit, "
            f"and require the status {code(trial.settings.status_name)}."
        )
    return sentences


def _calls_the_judge(path: Path) -> bool:
    return path.parent.name == "workflows" and path.is_file() and b"/agent-pr-judge@" in path.read_bytes()


def _write(root: Path, name: str, text: str, existing: list[str]) -> str:
    if existing:
        return f"Kept {code(existing[0])} as it is."
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    with (root / name).open("x", encoding="utf-8") as file:
        file.write(text)
    return f"Wrote {code(name)}."


def _settings_text(trial: BaseTrial, flags: Mapping[str, object]) -> str:
    """Flags are saved. What the judge chose is only shown: as a setting it would no longer follow the project."""
    given = {
        name: str(value).lower() if isinstance(getattr(trial.settings, OPTIONS[name].name), bool) else value
        for name, value in flags.items()
        if name not in _THIS_MACHINE and str(value).strip()
    }
    suite = trial.projects[0].suite
    chosen = {"setup": suite.setup, "test": suite.command, "image": suite.image}
    shown = [f"#   {name}: {one_line(text, 500)}\n" for name, text in chosen.items() if text and name not in given]
    saved = yaml.safe_dump(given, sort_keys=False, allow_unicode=True, width=1000) if given else ""
    return _HEADING + saved + "".join([_CHOSEN, *shown] if shown else [])
