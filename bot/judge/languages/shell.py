"""Just enough of the shell's grammar to take a user's script apart, and to add options to one command in it."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

_TOKEN = re.compile(
    r"""(?P<skip>[ \t]+|\\\n|\#[^\n]*|\d*(?:>>|[<>]&?)[ \t]*[^\s;&|()<>]+)
      |(?P<end>&&|\|\||[;|&\n()])
      |(?P<word>(?:'[^']*'|"(?:\\.|[^"\\])*"|\$\([^()]*\)|\\.|[^\s;&|()<>'"`\\])+)""",
    re.VERBOSE,
)
_ASSIGNMENT = re.compile(r"\w+=")
# Programs that run the rest of their arguments as a command.
_LAUNCHERS = frozenset(
    {"env", "exec", "time", "timeout", "nice", "xvfb-run", "uv", "uvx", "poetry", "pipenv", "pdm", "hatch", "pixi"}
    | {"conda", "micromamba", "rye", "coverage", "npx", "pnpm", "yarn", "cross-env", "c8", "nyc"}
)
_NOT_A_LAUNCH = frozenset({"install", "add", "pip", "remove", "sync"})
_NEVER_SPLIT = frozenset({"exec", "exit", "return", "trap", "if", "for", "while", "until", "case"})
_PASSES_ON = re.compile("|".join([*sorted(_LAUNCHERS), r"run|node|python[\d.]*|(?:ba)?sh"]))
# A launcher's option with its value, which is not the program.
_LAUNCH_VALUE = re.compile(
    r"(?:-[rWX]|--(?:require|import|(?:experimental-)?loader|env-file|conditions|package|reporter|include|exclude"
    r"|source|omit|rcfile|with|python|extra|group|filter)) .*|(?:timeout|-[np]) [\d.]+[smh]?"
)
_HAS_SUBCOMMANDS = frozenset({"go", "make", "npm", "cargo", "ruff", "git", "coverage"})


@dataclass(frozen=True)
class Call:
    """One command in a script. `head` is the script up to the end of the program's name."""

    head: str
    arguments: tuple[str, ...]  # as typed, quotes and all
    tail: str
    alone: bool  # the script does nothing else, and computes no argument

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
            if word == "--" or word.lstrip('"').startswith("$"):
                return None
            if not word.startswith("-"):
                continue
            kept.append(word)
            if word in valued and words:
                kept.append(words.pop(0))
            elif words and not (words[0].startswith("-") or "=" in word or switches.fullmatch(word)):
                return None
        return kept


def _commands(script: str) -> Iterator[list[re.Match[str]]]:
    words: list[re.Match[str]] = []
    position = 0
    while position < len(script):
        token = _TOKEN.match(script, position)
        if not token:
            raise ValueError(script)
        position = token.end()
        if token["word"]:
            words.append(token)
        elif token["end"] and words:
            yield words
            words = []
    if words:
        yield words


def _program_at(words: list[str], program: re.Pattern[str]) -> int | None:
    start = next((index for index, word in enumerate(words) if not _ASSIGNMENT.match(word)), len(words))
    names = [word.strip("\"'").rpartition("/")[2] for word in words]
    for index in range(start, len(words)):
        if index > start and names[index] in _NOT_A_LAUNCH:
            return None
        launched = index == start or (names[start] in _LAUNCHERS and words[index - 1] not in ("--with", "--extra"))
        module = index > start and words[index - 1] == "-m"
        if program.fullmatch(names[index]) and (launched or module):
            return index
    return None


def find_call(script: str, program: str, subcommand: str = "") -> Call | None:
    """The script's one call of a program whose name matches; None if it has none, several or unusual syntax."""
    script = script.strip()
    try:
        commands = list(_commands(script))
    except ValueError:
        return None
    calls = []
    for words in commands:
        index = _program_at([word[0] for word in words], re.compile(program))
        if index is not None and subcommand:
            index = index + 1 if [word[0] for word in words[index + 1 : index + 2]] == [subcommand] else None
        if index is not None:
            between = script[words[index].end() : words[-1].end()]
            if any("<" in skipped or ">" in skipped for skipped, _, _ in _TOKEN.findall(between)):
                return None
            arguments = tuple(word[0] for word in words[index + 1 :])
            alone = len(commands) == 1 and "$(" not in script
            calls.append(Call(script[: words[index].end()], arguments, script[words[-1].end() :], alone))
    return calls[0] if len(calls) == 1 else None


def chain(script: str) -> tuple[str, list[str]]:
    """The links of the `a && b && c` that ends a script, and what stands before them.

    A script whose meaning would change if each link ran whatever the others did is a single link.
    """
    script = script.strip()
    whole = ("", [script])
    cuts: list[re.Match[str]] = []
    start = position = depth = 0
    at_command, goes_on, has_or = True, False, False
    while position < len(script):
        token = _TOKEN.match(script, position)
        if not token or (at_command and token["word"] in _NEVER_SPLIT) or "<<" in script[position : position + 2]:
            return whole
        position, end = token.end(), token["end"]
        if token["word"]:
            depth += (token["word"] == "{") - (token["word"] == "}") if at_command else 0
            at_command, goes_on = token["word"] == "{", False
        elif end:
            depth += (end == "(") - (end == ")")
            if not depth and end == "&&":
                cuts.append(token)
            elif not depth and end in ";&\n" and not goes_on and script[position:].strip():
                start, cuts, has_or = position, [], False
            has_or |= not depth and end == "||"
            at_command, goes_on = True, goes_on or end in ("&&", "||", "|")
    if has_or or not cuts or depth:
        return whole
    bounds = zip([start, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(script)], strict=True)
    return script[:start], [script[first:last].strip().removeprefix("\\\n").strip() for first, last in bounds]


def program_of(command: str) -> str:
    """What a person would call a command: `eslint` for `npx eslint .`, `lint.sh` for `sh lint.sh`."""
    words = [word.strip("\"'(){}") for word in command.split() if not _ASSIGNMENT.match(word)]
    words = [word for before, word in pairwise(["", *words]) if not _LAUNCH_VALUE.fullmatch(f"{before} {word}")]
    words = [word for word in words if word and not word.startswith("-")]
    while len(words) > 1 and _PASSES_ON.fullmatch(words[0].rpartition("/")[2]) and words[1] != "report":
        words.pop(0)
    if not words or not re.fullmatch(r"[\w@./:+-]+", words[0]):
        return command
    program = words[0].rpartition("/")[2]
    return " ".join([program, *words[1:2]]) if program in _HAS_SUBCOMMANDS else program
