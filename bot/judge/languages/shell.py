"""Taking a user's script apart with the shell's grammar, and adding options to one command in it."""

import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from ast_grep_py import SgNode

from judge.languages import trees
from judge.languages.trees import field, of_kind, parts, span

_SIMPLE = ("command", "declaration_command", "unset_command", "test_command")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
# A command inside these may run many times, or for its output alone.
_INDIRECT = (*_SUBSTITUTIONS, "function_definition", "for_statement", "c_style_for_statement", "while_statement")
# The grammar hangs a redirection, and a pipe after it, on the whole list before it.
_JOINING = ("list", "pipeline", "redirected_statement")
# `sh` lacks some of these, and ignores `-e` inside the others once they are part of a chain.
_FOR_BASH = (
    *("process_substitution", "herestring_redirect", "heredoc_redirect", "array", "compound_statement"),
    *("if_statement", "case_statement", "for_statement", "c_style_for_statement", "while_statement"),
)
_RESERVED = r"^(then|else|elif|fi|do|done|esac|in|\}+)$"
_ENDS_SCRIPT = frozenset({"exec", "exit", "return", "trap"})
_CHANGES_SHELL = _ENDS_SCRIPT | {"cd", "pushd", "set", "source", "."}

_ASSIGNMENT = re.compile(r"\w+=")
# Programs that run the rest of their arguments as a command.
_LAUNCHERS = frozenset(
    {"env", "exec", "time", "timeout", "nice", "xvfb-run", "uv", "uvx", "poetry", "pipenv", "pdm", "hatch", "pixi"}
    | {"conda", "micromamba", "rye", "coverage", "npx", "pnpm", "yarn", "cross-env", "c8", "nyc"}
)
_NOT_A_LAUNCH = frozenset({"install", "add", "pip", "remove", "sync"})
_PASSES_ON = re.compile("|".join([*sorted(_LAUNCHERS), r"run|node|python[\d.]*|(?:ba)?sh"]))
# A launcher's option with its value, which is not the program.
_LAUNCH_VALUE = re.compile(
    r"(?:-[rWX]|--(?:require|import|(?:experimental-)?loader|env-file|conditions|package|reporter|include|exclude"
    r"|source|omit|rcfile|with|python|extra|group|filter)) .*|(?:timeout|-[np]) [\d.]+[smh]?"
)
_HAS_SUBCOMMANDS = frozenset({"go", "make", "npm", "cargo", "ruff", "git", "coverage"})
# These only read the code.
_CHECKS = re.compile(
    r"(?:(?:es|ts|ox|py|style|markdown|golangci-)lint|prettier|standard|xo|biome|tsd|attw|publint|knip|ruff|flake8"
    r"|black|isort|mypy|(?:based)?pyright|pyflakes|py(?:code|doc)style|codespell|pre-commit|gofmt|staticcheck|go vet"
    r"|uv lock|stubtest)\b.*"
)


@dataclass(frozen=True)
class Call:
    """One command in a script. `head` is the script up to the end of the program's name."""

    head: str
    arguments: tuple[str, ...]  # as typed, quotes and all
    tail: str
    alone: bool  # the script runs no other command

    def script(self, arguments: Sequence[str]) -> str:
        return " ".join([self.head, *arguments]) + self.tail

    @property
    def moves(self) -> bool:
        """Whether paths from the project's root may mean something else by the time that it runs."""
        return bool(re.search(r"(?:^|[\s;&(])(?:cd|pushd|--directory|--dir|--cwd|-C)[\s=]", self.head))

    def options(self, switches: re.Pattern[str], valued: Collection[str]) -> list[str] | None:
        """The arguments that are not paths; None where an unknown option makes that unclear."""
        kept, words = [], list(self.arguments)
        while words:
            word = words.pop(0)
            if word == "--" or word.lstrip('"').startswith(("$", "`")):
                return None
            if not word.startswith("-"):
                continue
            kept.append(word)
            if word in valued and words:
                kept.append(words.pop(0))
            elif words and not (words[0].startswith("-") or "=" in word or switches.fullmatch(word)):
                return None
        return kept


def parse(script: str) -> SgNode | None:
    """None for a script with a syntax error."""
    root = trees.parse(script, "bash")
    # The grammar takes a stray `fi` for a program, makes up a missing word, and joins a line that starts with a
    # backslash to the one before.
    if root is None or root.find(kind="command_name", regex=_RESERVED) or root.find(kind="word", regex=r"^(\n|$)"):
        return None
    return root


def _is_inside(node: SgNode, kinds: Collection[str]) -> bool:
    return any(outer.kind() in kinds for outer in node.ancestors())


def _words(command: SgNode) -> list[SgNode]:
    """Its program and arguments."""
    return [node for node in command.children() if not node.kind().endswith(("_redirect", "_assignment", "comment"))]


def commands_in(script: str) -> list[list[str]]:
    """The program and arguments, as typed, of each command at any depth."""
    root = parse(script)
    return [[word.text() for word in _words(command)] for command in of_kind(root, ["command"])] if root else []


def _program_at(words: list[str], program: str) -> int | None:
    names = [word.strip("\"'").rpartition("/")[2] for word in words]
    for index, name in enumerate(names):
        if index and name in _NOT_A_LAUNCH:
            return None
        launched = not index or (names[0] in _LAUNCHERS and words[index - 1] not in ("--with", "--extra"))
        if re.fullmatch(program, name) and (launched or words[index - 1] == "-m"):
            return index
    return None


def find_call(script: str, program: str, subcommand: str = "") -> Call | None:
    """The script's one call of a program whose name matches; None if it has none, several or unusual syntax."""
    script = script.strip()
    root = parse(script)
    # The grammar gives the arguments that follow a redirection to the redirection.
    if root is None or any(each.field_children("destination")[1:] for each in of_kind(root, ["file_redirect"])):
        return None
    alone = len(parts(root)) == 1 and len(of_kind(root, _SIMPLE)) == 1
    calls = []
    for command in of_kind(root, ["command"]):
        nodes = _words(command)
        words = [node.text() for node in nodes]
        index = None if _is_inside(command, _INDIRECT) else _program_at(words, program)
        if index is not None and subcommand:
            index = index + 1 if words[index + 1 : index + 2] == [subcommand] else None
        if index is not None:
            head, tail = script[: span(nodes[index])[1]], script[span(nodes[-1])[1] :]
            calls.append(Call(head, tuple(words[index + 1 :]), tail, alone))
    return calls[0] if len(calls) == 1 else None


def _operators(statement: SgNode) -> Iterator[SgNode]:
    """Each `&&` and `||` outside brackets."""
    for node in statement.children() if statement.kind() in _JOINING else ():
        if node.kind() in ("&&", "||"):
            yield node
        else:
            yield from _operators(node)


def _calls_in_own_shell(root: SgNode, programs: Collection[str]) -> bool:
    own = (each for each in of_kind(root, ["command"]) if not _is_inside(each, ("subshell", *_SUBSTITUTIONS)))
    return any(field(command, "name") in programs for command in own)


def chain(script: str) -> tuple[str, list[str]]:
    """The links of the `a && b && c` that ends a script, and what stands before them.

    A script whose meaning would change if each link ran whatever the others did is a single link.
    """
    script = script.strip()
    root = parse(script)
    if root is None or not parts(root) or root.find(kind="heredoc_redirect") or _calls_in_own_shell(root, _ENDS_SCRIPT):
        return "", [script]
    last = parts(root)[-1]
    operators = list(_operators(last))
    in_background = any(node.kind() == "&" for node in last.next_all())
    if in_background or {node.kind() for node in operators} != {"&&"}:
        return "", [script]
    start, end = span(last)
    edges = [start, *(edge for node in operators for edge in span(node)), end]
    links = (script[first:final] for first, final in zip(edges[::2], edges[1::2], strict=True))
    return script[:start], [re.sub(r"^(?:\s|\\\n)+|(?:\s*\\\n)*\s*$", "", link) for link in links]


def changes_shell(script: str) -> bool:
    """Whether it may leave the shell in another folder, with other variables, or ended."""
    root = parse(script)
    if root is None:
        return True
    return _calls_in_own_shell(root, _CHANGES_SHELL) or bool(of_kind(root, ("declaration_command", "unset_command")))


def variables_read(script: str) -> set[str]:
    """Those that it does not set itself."""
    root = parse(script)
    names = of_kind(root, ["variable_name"]) if root else []
    places = [(name.text(), parent.kind() if (parent := name.parent()) else "") for name in names]
    own = {name for name, place in places if place in ("variable_assignment", "for_statement")}
    return {name for name, place in places if place.endswith("expansion")} - own


def as_link(statement: str, *, pipefail: bool = False) -> str:
    """A statement that was written for `bash -e`, as one link of an `&&` chain for `sh`."""
    root = parse(statement)
    if root is None:
        return statement
    is_strict_pipe = pipefail and root.find(kind="pipeline")
    if is_strict_pipe or of_kind(root, _FOR_BASH) or re.search(r"\[\[|&>|\bsource |\{\S*,\S*\}", statement):
        return f"bash -e{'o pipefail' if pipefail else ''} -c {shlex.quote(statement)}"
    is_one_step = len(parts(root)) == 1 and not any(_operators(parts(root)[0]))
    return statement if is_one_step and not changes_shell(statement) else f"({statement})"


@lru_cache(maxsize=4096)
def program_of(command: str) -> str:
    """What a person would call a command: `eslint` for `npx eslint .`, `lint.sh` for `sh lint.sh`."""
    called = next((words for words in commands_in(command) if words[0] not in ("cd", "test")), [])
    words = [word.strip("\"'") for word in called if not _ASSIGNMENT.match(word)]
    if words[:2] == ["uv", "lock"]:
        return "uv lock"
    words = [word for before, word in pairwise(["", *words]) if not _LAUNCH_VALUE.fullmatch(f"{before} {word}")]
    words = [word for word in words if word and not word.startswith("-")]
    while len(words) > 1 and _PASSES_ON.fullmatch(words[0].rpartition("/")[2]) and words[1] != "report":
        words.pop(0)
    if not words or not re.fullmatch(r"[\w@./:+-]+", words[0]):
        return command
    program = words[0].rpartition("/")[2]
    return " ".join([program, *words[1:2]]) if program in _HAS_SUBCOMMANDS else program


def only_checks(step: str) -> bool:
    """Whether it calls a linter or a type checker, which a run of a few test files can do without."""
    return bool(_CHECKS.fullmatch(program_of(step))) or "--noEmit" in step.split()
