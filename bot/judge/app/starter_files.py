"""The settings file, the workflow and the agents' skill that `judge init --write` saves."""

import re
from collections.abc import Callable, Mapping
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
WAKE_PATH = ".github/workflows/judge-wake.yml"
SKILL_PATH = ".agents/skills/judge-patch/SKILL.md"
AGENTS_LINES = f"""\
## Before a pull request
Follow `{SKILL_PATH}`: write inputs that your patch may break, run them with
`judge branches --try FILE --json`, and repair what `trials` and `feedback` show.
"""
_PLACEHOLDER = "OWNER/agent-pr-judge@v1"
_MIN_SCORE = 70
_OUR_WORKFLOW = re.compile(rb"/agent-pr-judge[@/]")
_THIS_MACHINE = ("sandbox", "jobs", "cache-dir", "container-network")
_HEADING = "# Settings for agent-pr-judge, read from the base branch. Each is named like a flag of `judge branches`.\n"
_CHOSEN = "\n# The judge chose these from the project's files, and follows them as they change. A long one is cut:\n"
_NO_ACTION = (
    "No workflow was written: this copy of the judge does not show which repository on GitHub holds it. "
    "Name that, as in `judge init --write --action octo/agent-pr-judge@main`."
)


def _top(checkout: Path) -> Path:
    top = ask_checkout(checkout, "rev-parse", "--show-toplevel")
    if not top:
        raise InputError(f"{code(str(checkout))} has no working tree to write in. Use `--write` in an ordinary clone.")
    return Path(top)


def write_skill(checkout: Path, trial: BaseTrial) -> str:
    root = _top(checkout)
    is_there = SKILL_PATH in trial.contest.base_paths or (root / SKILL_PATH).exists()
    skill = files(__package__).joinpath("SKILL.md").read_text(encoding="utf-8")
    return _write(root, SKILL_PATH, skill, [SKILL_PATH] if is_there else [])


def write_starter_files(
    checkout: Path, trial: BaseTrial, flags: Mapping[str, object], action: str, from_forks: Callable[[], bool]
) -> list[str]:
    """Returns a sentence about each file. One that is there, or on the base, in any spelling, is kept."""
    root = _top(checkout)
    near = [path for pattern in ("*", "*/*") for path in root.glob(f".[gG][iI][tT][hH][uU][bB]/{pattern}")]
    present = [*(path.relative_to(root).as_posix() for path in near), *trial.contest.base_paths]
    settings = [path for path in present if path.lower() in SETTINGS_PATHS]
    workflows = [path for path in present if path.lower() in WORKFLOW_PATHS]
    workflows += [path.relative_to(root).as_posix() for path in near if _calls_the_judge(path)]
    text = _settings_text(trial, flags)
    if workflows:
        return [_write(root, SETTINGS_PATHS[0], text, settings), _write(root, WORKFLOW_PATHS[0], "", workflows)]
    forks = from_forks()
    # The three jobs of the form for forks share the gate through the settings.
    sentences = [_write(root, SETTINGS_PATHS[0], f"{text}\nmin-score: {_MIN_SCORE}\n" if forks else text, settings)]
    if not action:
        return [*sentences, _NO_ACTION]
    workflow = _example("forks.yml" if forks else "judge.yml").replace(_PLACEHOLDER, action)
    sentences.append(_write(root, WORKFLOW_PATHS[0], workflow, []))
    if forks:
        waking = [path for path in present if path.lower() == WAKE_PATH]
        sentences.append(_write(root, WAKE_PATH, _example("wake.yml"), waking))
        sentences.append("These are the workflows for pull requests from forks. `--no-from-forks` gives a simpler one.")
        if settings and trial.settings.min_score is None:
            sentences.append(f"For a gate, see that {code(settings[0])} has `min-score: {_MIN_SCORE}`.")
    else:
        sentences.append("If pull requests come from forks, delete it and write it again with `--from-forks`.")
    sentences.append(
        f"It uses {code(action, 200)}. Commit to the default branch, "
        f"and require the status {code(trial.settings.status_name)}."
    )
    return sentences


def _example(name: str) -> str:
    return files("judge").joinpath("workflows", name).read_text(encoding="utf-8")


def _calls_the_judge(path: Path) -> bool:
    return path.parent.name == "workflows" and path.is_file() and bool(_OUR_WORKFLOW.search(path.read_bytes()))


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
