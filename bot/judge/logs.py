"""Finding the real error in the output of an installer, a linter or a test runner, and what to try about it."""

import re

_MOST_LINES = 5000
_LONGEST_LINE = 500
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# Lines that only say that something else failed, or that are printed whatever happens.
_NOISE = _any_of(
    r"^\W*$",
    r"^\W*(npm (notice|warn)|notice\]|note:|hint:|help:|info\b|deprecation|judge: step)",
    r"^\W*warn(ing)?\b(?!: Retrying \(Retry\(total=0)",  # only pip's last try says that the network is down
    r"^npm (error|ERR!)( (code|errno|syscall|path|command|cwd|workspace|location) .*)?$",
    r"complete log of this run|^npm (error|ERR!) +\S+\.(log|txt)$|pip install --upgrade pip|for help visit",
    r'^\W*(File ".*", line \d|Traceback \(most recent|at .*:\d+:\d+\)?( \{)?$|Node\.js v\d|exit (code|status):? \d)',
    r"^g?make(\[\d+\])?: (\*\*\* \[|Entering|Leaving)|ELIFECYCLE|Command failed with exit code",
    r"subprocess-exited-with-error|metadata-generation-failed|See above for|end of output|finished with status",
    r"^\S+ \.\.\. ok$|(?-i:\b(PASSED|SKIPPED|XFAIL)\b)|^[>$+] ",
)

_NO_NETWORK = _any_of(
    r"Temporary failure in name resolution|Could not resolve host|Name or service not known|no such host",
    r"Network is unreachable|\b(ENOTFOUND|EAI_AGAIN|ENETUNREACH)\b|failed to lookup address|fetch failed",
    r"Max retries exceeded with url|Failed to establish a new connection|All attempts to connect to \S+ failed",
)

# Kinds of failure that have a remedy. The first kind that matches wins, since it often causes the later ones.
_KINDS = (
    (
        _any_of(r"No space left on device", r"\bENOSPC\b", r"Disk quota exceeded"),
        "Free some disk space, or raise `max-disk`.",
    ),
    (
        _any_of(
            r"requires a different Python|No interpreter found for Python|Python version .* is not supported by",
            r"incompatible with the project's Python requirement|requires go >= ?\d|toolchain not available",
            r'engine "node" is incompatible|EBADENGINE|EBADDEVENGINES|Unsupported engine|Your Node version is incomp',
        ),
        "The project needs another version of its language: name an `image` that has it, or put it first on `PATH`.",
    ),
    (_NO_NETWORK, "The network was out of reach: check the connection, or let tests use it with `test-network`."),
    (
        _any_of(
            r"lock ?file.* needs to be updated|changed significantly since poetry\.lock|OUTDATED_LOCKFILE",
            r"package-lock\.json.* are in sync|lockfile would have been (modified|created)",
            r"missing go\.sum entry|updates to go\.mod needed",
        ),
        "The lock file is out of date: write it again with the project's package manager, and commit it.",
    ),
    (
        _any_of(r"ERESOLVE (unable to|could not) resolve"),
        "Peer dependencies conflict: correct their versions, or install with `--legacy-peer-deps` in `setup`.",
    ),
    (
        _any_of(
            r"have conflicting dependencies|No matching (distribution|version) found|Couldn't find any versions for",
            r"Because .* (depends on|there is no version|was not found)|is not in (this|the npm) registry",
        ),
        "A dependency cannot be had in the version asked for: correct it, or give a `setup` that installs it.",
    ),
    (
        _any_of(
            r"fatal error: \S+\.h(pp)?: No such file|command '\S+' failed: No such file|C compiler .* not found",
            r"can't find Rust compiler|linker .* not found|gyp ERR! .*(not found|Could not find)",
            r"No such file or directory: '\S*(cc|\+\+|clang)(-\d+)?'",
        ),
        "A compiler or a library's headers are missing: name an `image` that has them.",
    ),
    (
        _any_of(
            r"command not found|^(npm (error|ERR!) )?\S*sh: (\d+: )?\S+: not found|executable (file )?not found",
            r"^g?make(\[\d+\])?: \S+: No such file|Failed to spawn|spawn \S+ ENOENT",
        ),
        "A program is missing: install it in `setup`, or name an `image` that has it.",
    ),
    (
        _any_of(r"No module named|Cannot find (module|package) '"),
        "A package is missing: declare it among the project's dependencies, or install it in `setup`.",
    ),
)

# Python prints the exception that ended the program last.
_EXCEPTION = re.compile(r"^(E +|npm (error|ERR!) )?[\w.]*(Error|Exception|Exit)( \[\w+\])?: ")
# From the most telling to the least. Other tools print their first error first.
_ERRORS = (
    _any_of(
        r"^\S+[:(]\d+([:,]\d+)?\)?:? (- )?(fatal )?error\b",
        r"^\d+:\d+ +error ",
        r"^(panic|fatal( error)?|\S+: error): ",
    ),
    _any_of(r"coverage.*(not (reached|met|meet)|less than|threshold)", r"^would reformat"),
    re.compile(r"^\S+:\d+:\d+: |^[A-Z]{1,5}\d{3,4} |^(FAILED|FAIL|ERROR|--- FAIL:|not ok) "),
    _any_of(r"\berror\b|\bERR[!_]|^[×✖✘]"),
    _any_of(r"\b(fail(s|ed|ure)?|cannot|could not|unable to|denied|killed)\b"),
)

# What doctest prints of an example that failed.
_EXAMPLE = re.compile(r"^(?:Failed example:\n +|(?:\d+|\?\?\?) +>>> )(.*)\n(?: .*\n|\?\?\? .*\n)*", re.MULTILINE)
_BLOCK = r"((?: .*\n|\n)*)"
_VALUES = re.compile(rf"Expected(?: nothing|:)\n{_BLOCK}Got(?: nothing|:)\n{_BLOCK}")
_DIFFERENCES = re.compile(rf"Differences \(.*\):\n{_BLOCK}")
_RAISED = re.compile(rf"UNEXPECTED EXCEPTION: ([\w.]+)\((.*)\)\n|Exception raised:\n{_BLOCK}")
_LONGEST_PART = 90


def _short(lines: list[str]) -> str:
    text = "\\n".join(filter(None, map(str.strip, lines))) or "nothing"
    return text if len(text) <= _LONGEST_PART else f"{text[:_LONGEST_PART]}…"


def _value(block: str) -> str:
    lines = block.strip().split("\n")
    return _short(lines[-1:] if lines[0].startswith("Traceback (") else lines)


def _described(example: str, rest: str) -> str:
    if values := _VALUES.match(rest):
        return f"AssertionError: {example} gave {_value(values[2])}, expected {_value(values[1])}"
    if differences := _DIFFERENCES.match(rest):
        lines = [line.strip() for line in differences[1].split("\n")]
        got, wanted = ([line[1:] for line in lines if line.startswith(sign)] for sign in "+-")
        return f"AssertionError: {example} gave {_short(got)}, expected {_short(wanted)}"
    if raised := _RAISED.match(rest):
        error = f"{raised[1]}: {raised[2]}" if raised[1] else _value(raised[3])
        return f"{error}, in {example}"
    return ""


def failed_examples(text: str) -> list[str]:
    """Each failed doctest example with its values, from doctest's own layout or pytest's."""
    text += "\n"
    found = (_described(_short([each[1]]), text[each.end() :]) for each in _EXAMPLE.finditer(text))
    return list(filter(None, found))


def _lines(log: str) -> list[str]:
    return [line.strip()[:_LONGEST_LINE] for line in _COLOUR.sub("", log).splitlines()[-_MOST_LINES:] if line.strip()]


def _diagnose(log: str) -> tuple[str, str]:
    everything = _lines(log)
    lines = [line for line in everything if not _NOISE.search(line)]
    for pattern, advice in _KINDS:
        if line := next(filter(pattern.search, lines), ""):
            return line, advice
    found = [
        *failed_examples(log[-_LONGEST_LINE * 100 :]),
        *filter(_EXCEPTION.search, reversed(lines)),
        *(line for pattern in _ERRORS for line in lines if pattern.search(line)),
        *reversed(lines or everything),
    ]
    return found[0] if found else "", ""


def cause_in(log: str) -> str:
    """The line that states the error, without its colours. It is other people's text, so show it with `prose.code`."""
    return _diagnose(log)[0]


def lacks_network(message: str) -> bool:
    return bool(_NO_NETWORK.search(message))


def advice_for(log: str) -> str:
    """A sentence on what to try; empty for a failure of no known kind."""
    return _diagnose(log)[1]
