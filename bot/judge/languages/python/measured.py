"""How `judge.measuring` gets into a project's test runner."""

import json
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from judge.types.runs import Overlay, written

RECORD = "measured.jsonl"
_FOLDER = ".judge/measuring"
_PATH = f'"$JUDGE_TREE/{_FOLDER}"'
_ALONE = '"$(command -v python || command -v python3)" -m judge_measuring </dev/null'
# Python runs this first, whatever the test runner is. Any version must be able to read it.
_SITE = """\
import os, sys
if sys.version_info >= (3, 8):
    import builtins
    from importlib.machinery import PathFinder
    from importlib.util import module_from_spec
    from judge_measuring import flips
    setattr(builtins, flips.HOOK, flips.Flips())
    if os.environ.get("JUDGE_MEASURE") == "unittest":
        from judge_measuring import unittest_plugin
        unittest_plugin.install()
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    hidden = PathFinder.find_spec("sitecustomize")
    if hidden and hidden.loader:
        hidden.loader.exec_module(module_from_spec(hidden))
"""


@cache
def _package() -> Overlay:
    modules = (each for each in files("judge.measuring").iterdir() if each.name.endswith(".py"))
    package = {f"{_FOLDER}/judge_measuring/{each.name}": written(each.read_text("utf-8")) for each in modules}
    return {**package, f"{_FOLDER}/sitecustomize.py": written(_SITE)}


def overlay(request: Mapping[str, object]) -> Overlay:
    return {**_package(), f"{_FOLDER}/judge_measuring/request.json": written(json.dumps(request))}


def runner_of(command: str) -> str:
    """Empty for one whose tests cannot be run one by one."""
    return "unittest" if "JUDGE_REPORTER_FILES" in command else "pytest" if re.search(r"py\.?test", command) else ""


def measuring(command: str) -> str:
    """The command, made to measure once it has collected its tests. With none, only the issue's example is measured."""
    # The command may set the variable itself.
    command = re.sub(r"(?<![\w$])PYTHONPATH=", lambda found: f"{found[0]}{_PATH}:", command)
    return (
        f'export PYTHONPATH={_PATH}"${{PYTHONPATH:+:$PYTHONPATH}}" JUDGE_MEASURE={runner_of(command) or "alone"}\n'
        'export PYTEST_PLUGINS=judge_measuring.pytest_plugin"${PYTEST_PLUGINS:+,$PYTEST_PLUGINS}"\n'
        f"{command or _ALONE}"
    )
