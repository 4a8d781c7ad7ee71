"""What `make` and `tox` would run, so that a test runner inside them can be given a report to write."""

import re
import shlex
from collections.abc import Mapping

from judge.languages.protocol import ProjectFiles
from judge.languages.python.make import make_commands
from judge.languages.python.runners import recognise
from judge.languages.python.tox import Tox, names_in, python_of
from judge.languages.python.versions import versions
from judge.languages.shell import chain, find_call

_TOX_ARGUMENTS = re.compile(r"(?:(?:run|r|-[qv]+) ?)*(?:-e ?([\w.,-]+))?(?: -[qv]+)*")


def _quoted(value: str) -> str:
    """All of it is text, except for `$PWD`."""
    return '"$PWD"'.join(part and shlex.quote(part) for part in value.split("$PWD"))


def with_variables(command: str, variables: Mapping[str, str], *assignments: str) -> str:
    words = [*assignments, *(f"{name}={_quoted(value)}" for name, value in variables.items())]
    opening = re.match(r"(?:\((?:! )?\(?(?:cd \S+ && )?)?", command)
    at = opening.end() if opening else 0
    return command[:at] + " ".join([*words, command[at:]])


def made(step: str, project: ProjectFiles) -> list[str] | None:
    """The steps of a plain `make TARGET`."""
    called = re.fullmatch(r"make((?: +\w[\w.-]*)*)", step.strip())
    commands = called and make_commands(called[1].split(), project)
    return [link for command in commands for link in chain(command)[1]] if commands else None


def one_python(names: list[str], minor: int) -> list[str]:
    """Of the environments that differ only in their Python, the one that is nearest to 3.`minor`."""
    nearest = sorted(names, key=lambda name: -abs((python_of(name)[0] or minor) - minor))
    chosen = {python_of(name)[1]: name for name in nearest if not re.search(r"pypy|graal|\dt\b|\bpy2", name)}
    return [name for name in names if name in chosen.values()]


def _tox_steps(step: str, project: ProjectFiles) -> list[str] | None:
    call = find_call(step, "tox")
    arguments = call and call.alone and not call.moves and _TOX_ARGUMENTS.fullmatch(" ".join(call.arguments))
    if not call or not arguments or re.match(r"\w+=", call.head):
        return None
    tox, steps = Tox(project), []
    for name in names_in(arguments[1]) if arguments[1] else one_python(tox.names, versions(project).best):
        environment = tox.environment(name, project)
        if environment is None:
            return None
        # A set-up of the user's own may have had tox make the environment.
        path = f'PATH="$JUDGE_TREE"/.tox/{shlex.quote(name)}/bin:"$PATH"'
        steps += [with_variables(command, environment.variables, path) for command in environment.commands]
    return steps


def expand(step: str, project: ProjectFiles) -> list[str] | None:
    steps = made(step, project) or _tox_steps(step, project)
    return steps if steps and any(recognise(each, project) for each in steps) else None
