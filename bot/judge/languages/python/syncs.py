"""The options of `uv sync` and `uv run` that say what gets installed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

_CHOOSES = frozenset({"--extra", "--no-extra", "--group", "--no-group", "--only-group", "--package"})
_CHOOSES_ALONE = re.compile(r"--(?:all-(?:extras|groups|packages)|(?:no|only)-dev|no-default-groups)")
_MOVES = frozenset({"--directory", "--project", "--env-file"})  # these only uv itself can carry out
_OTHER_VALUED = re.compile(
    r"-[pifPCw]|--(?:python(?:-platform|-preference)?|with(?:-\w+)?|(?:default-|extra-)?index(?:-url|-strategy)?"
    r"|[\w-]+-package|find-links|keyring-provider|upgrade-group|resolution|prerelease|fork-strategy|exclude-newer"
    r"|link-mode|config-(?:setting|file)|cache-dir|color|allow-insecure-host)"
)


@dataclass
class UvCall:
    selection: list[str] = field(default_factory=list)  # the options to give `uv sync`
    installs: list[str] = field(default_factory=list)  # pip's arguments, for `--with` and its kin
    kept: list[str] = field(default_factory=list)  # the options that the command still needs uv for
    switches: set[str] = field(default_factory=set)
    length: int = 0  # the number of words that are uv's own

    @property
    def syncs(self) -> bool:
        elsewhere = {"--directory", "--project"}.intersection(self.kept)
        return not elsewhere and self.switches.isdisjoint({"--no-sync", "--no-project"})


def read_uv(words: Sequence[str]) -> UvCall:
    """`words` follow `uv sync` or `uv run`, without their quotes."""
    call, rest = UvCall(), list(words)
    while rest and rest[0].startswith("-") and rest[0] not in ("-m", "--module"):
        option, has_value, value = rest.pop(0).partition("=")
        if not has_value and rest and (option in _CHOOSES | _MOVES or _OTHER_VALUED.fullmatch(option)):
            value = rest.pop(0)
        if "$" in value:
            continue
        if option in _CHOOSES:
            call.selection += [option, value]
        elif option in _MOVES:
            call.kept += [option, value]
        elif option in ("--with", "-w", "--with-editable"):
            call.installs += re.split(r",(?=[A-Za-z])(?![^[]*\])", value)
        elif option == "--with-requirements":
            call.installs += ["-r", value]
        elif _CHOOSES_ALONE.fullmatch(option):
            call.selection.append(option)
        else:
            call.switches.add(option)
    call.length = len(words) - len(rest)
    return call
