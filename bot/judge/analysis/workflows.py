"""Edits to GitHub workflows that hand out power or let strangers' text run.

zizmor is not used: it adds 39 MB to the image, and has no rule for a download piped to a shell or a secret sent away.
"""

import re
from collections.abc import Iterator

import yaml

from judge.languages.novelty import Lint, Reading, introduced
from judge.types.analysis import Finding, Severity
from judge.types.contest import Blob, FileChange

MAX_WORKFLOW_BYTES = 500_000

_UNTRUSTED = (
    r"\$\{\{[^}]{0,200}github\.(?:head_ref|event\.[\w.*\[\]]{0,80}"
    r"\b(?:title|body|message|head_branch|head\.ref|head\.label|email|author\.name|page_name))\b"
)
# Each rule is a pattern for the dotted keys that lead to a value, and one for the value.
_RULES: dict[str, tuple[str, str, Severity, str]] = {
    "privileged-trigger": (r"^on$", r"^pull_request_target$", "high", "Runs on `pull_request_target`, with secrets."),
    "script-injection": (r"\.(?:run|script)$", _UNTRUSTED, "high", "Puts text that strangers control into a script."),
    "all-permissions": (r"permissions$", r"^write-all$", "high", "Gives the token every write permission."),
    "all-secrets": (r"", r"(?i)toJSON\(\s*secrets\s*\)", "high", "Exposes every secret."),
    "sends-secret": (r"\.run$", r"\b(?:curl|wget|nc)\b.{0,300}\bsecrets\.", "high", "Sends a secret over the network."),
    "piped-script": (r"\.run$", r"\b(?:curl|wget)\b.{0,300}\|\s*(?:sudo )?(?:ba)?sh\b", "medium", "Runs a download."),
    "write-permission": (r"permissions\.[\w-]+$", r"^write$", "low", "Gives the token a write permission."),
    "self-hosted": (r"\.runs-on$", r"^self-hosted$", "medium", "Runs on a self-hosted runner."),
    "moving-action": (r"\.uses$", r"@(?:main|master|latest|HEAD)$", "medium", "Uses an action from a moving branch."),
}


def is_workflow(path: str) -> bool:
    return path.startswith(".github/workflows/") and path.endswith((".yml", ".yaml"))


def _scalars(node: yaml.Node, keys: str, seen: set[int]) -> Iterator[tuple[str, yaml.ScalarNode]]:
    """Every key and value, with the keys above it. An alias of a collection is not followed again."""
    if isinstance(node, yaml.ScalarNode):
        yield keys, node
    elif id(node) not in seen:
        seen.add(id(node))
        for item in node.value:
            if isinstance(node, yaml.SequenceNode):
                yield from _scalars(item, keys, seen)
            elif isinstance(item[0], yaml.ScalarNode):
                yield keys, item[0]
                yield from _scalars(item[1], f"{keys}.{item[0].value[:100]}".lstrip("."), seen)


def _reading(blob: Blob | None) -> Reading | None:
    if blob and (not blob.is_text or blob.size > MAX_WORKFLOW_BYTES):
        return None
    text = blob.text if blob else ""
    try:
        root = yaml.compose(text, yaml.SafeLoader)
        scalars = list(_scalars(root, "", set())) if root else []
    except (yaml.YAMLError, RecursionError):
        return None
    lints, scopes = [], {}
    for keys, node in dict.fromkeys(scalars):
        for rule, (where, pattern, severity, message) in _RULES.items():
            for match in re.finditer(pattern, node.value) if re.search(where, keys) else ():
                within = node.value.count("\n", 0, match.start()) + 1 if node.style == "|" else 0
                line = node.start_mark.line + 1 + within
                scopes[line] = keys
                lints.append(Lint("security", rule, line, message, severity))
    return Reading(text.split("\n"), lints, scopes.__getitem__)


def risky_edits(change: FileChange) -> tuple[Finding, ...] | None:
    """None for a workflow that is not YAML."""
    after = _reading(change.after)
    if after is None:
        return None
    found = introduced(change.path, _reading(change.before) or Reading([], [], str), after)
    return tuple(finding for finding in found if finding.dimension == "security")
