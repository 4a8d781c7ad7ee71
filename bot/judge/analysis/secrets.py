"""Credentials that a change adds to any text file. A finding says where and what kind, never the value.

detect-secrets is not used: it has no pattern for several of these kinds, such as Google's keys and GitHub's
fine-grained tokens, and gives only a part of some values, where masking needs the whole.
"""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from judge.languages import role_of
from judge.types.analysis import Finding, Severity
from judge.types.contest import FileChange, Role

MAX_PER_KIND = 20

_KINDS = {
    "an AWS access key": r"A[KS]IA[A-Z0-9]{16}\b",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{36,255}|github_pat_\w{60,255}",
    "a GitLab token": r"glpat-[\w-]{20,255}",
    "a Slack token": r"xox[abeprs]-\d[\w-]{20,255}|hooks\.slack\.com/services/T\w{6,20}/B\w{6,20}/\w{20,40}",
    "a Google API key": r"AIza[\w-]{35}",
    "a Stripe key": r"[sr]k_live_[A-Za-z0-9]{20,255}",
    "a model provider's key": r"sk-(?<![\w-]sk-)(?:(?:ant|proj|live)-[\w-]{20,255}|[A-Za-z0-9]{32,255})",
    "a package registry's token": r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{50,255}|hf_[A-Za-z]{34}\b",
    "a private key": r"PRIVATE KEY(?: BLOCK)?-----(?:\\n|[\s\"'+,]){0,40}[A-Za-z0-9+/]{20,200}",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}
_ANY_KIND = re.compile("|".join(_KINDS.values()))
# Tests and docs are full of made-up passwords, so these two apply to other files only.
_GUESSES = {
    "a password in a URL": re.compile(r"://[\w.-]{1,64}:(?P<value>[^\s/@:$%{<\"']{8,100})@(?!localhost|127\.)"),
    "a hard-coded credential": re.compile(
        r"(?i:passw(?:or)?d|secret(?:_?access)?(?:_?key)?|api_?key|token)[\"']? {0,4}(?::=|[:=]) {0,4}"
        r"[\"'](?P<value>[^\s\"'${}<>()\\]{8,200})[\"']"
    ),
}
_PLACEHOLDER = re.compile(r"example|placeholder|changeme|your[-_]|dummy|redacted|xxxxx|00000000|\.\.\.", re.IGNORECASE)


def _looks_real(value: str) -> bool:
    return bool(re.search(r"\d", value) and re.search("[A-Za-z]", value)) and len(set(value)) > 5


def secrets(change: FileChange, base_texts: Sequence[str]) -> Iterator[Finding]:
    """A value that the base's side of the patch already holds was only moved."""
    text = change.after.text if change.after else ""
    role = role_of(change.path)
    reported = set()
    for kind, pattern in _patterns(role).items():
        is_sample_key = kind == "a private key" and role in (Role.TEST, Role.TEST_SUPPORT)
        severity: Severity = "low" if is_sample_key else "medium" if kind in _GUESSES else "high"
        for match in islice(_new_matches(pattern, text, base_texts), MAX_PER_KIND):
            if (line := text.count("\n", 0, match.start()) + 1) not in reported:
                reported.add(line)
                message = f"Adds what looks like {kind}."
                yield Finding(
                    dimension="security", rule="secret", path=change.path, line=line, message=message, severity=severity
                )


def secret_values(changes: Iterable[FileChange]) -> frozenset[str]:
    """What the findings stand for, so that it can be kept out of everything that is shown."""
    return frozenset(
        match[match.lastgroup or 0]
        for change in changes
        if change.after
        for pattern in _patterns(role_of(change.path)).values()
        for match in islice(
            _new_matches(pattern, change.after.text, [change.before.text] if change.before else []), 200
        )
    )


def masked(text: str, values: Iterable[str]) -> str:
    for value in values:
        text = text.replace(value, "***")
    return text


def without_tokens(text: str) -> str:
    """Each token of a known kind becomes a short digest, so that texts that differ in one still differ."""
    return _ANY_KIND.sub(lambda match: f"***{zlib.crc32(match[0].encode()) % 0x10000:04x}", text)


def _patterns(role: Role) -> dict[str, re.Pattern[str]]:
    return _PATTERNS | (_GUESSES if role in (Role.SOURCE, Role.OTHER) else {})


def _new_matches(pattern: re.Pattern[str], text: str, base_texts: Sequence[str]) -> Iterator[re.Match[str]]:
    known = None
    for match in pattern.finditer(text):
        value = match[match.lastgroup or 0]
        if not _PLACEHOLDER.search(value) and (not match.lastgroup or _looks_real(value)):
            if known is None:
                known = {old[old.lastgroup or 0] for base in base_texts for old in pattern.finditer(base)}
            if value not in known:
                yield match
