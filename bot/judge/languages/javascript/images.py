"""The Node image for the version that a project asks for."""

import re

from judge.languages.javascript.manifest import dev_engine, manifest_of, mapping, text_of
from judge.languages.protocol import ProjectFiles

DEFAULT_MAJOR = 24
_PREFERRED = (DEFAULT_MAJOR, *range(22, 3, -2), *range(25, 40), *range(23, 3, -2))
_EXACT = re.compile(r"v?(\d{1,2}(?:\.\d{1,3}){0,2})")
_COMPARISON = re.compile(r"(>=|<=|[<>=^~]|) *v?(\d{1,3})((?:\.[\dx*]+)*)")


def image_of(project: ProjectFiles) -> tuple[str, str]:
    """The image, and the file that names its version; both empty if none does."""
    manifest = manifest_of(project)
    runtime, version = dev_engine(manifest, "runtime")
    asked = [
        *((path, re.sub(r"#.*", "", text_of(project, path))) for path in (".nvmrc", ".node-version")),
        *((".tool-versions", v) for v in re.findall(r"(?m)^node(?:js)? +(\S+)", text_of(project, ".tool-versions"))),
        ("package.json", mapping(manifest.get("volta")).get("node")),
        ("package.json", version if runtime == "node" else ""),
        ("package.json", mapping(manifest.get("engines")).get("node")),
    ]
    for source, wanted in asked:
        if isinstance(wanted, str) and (tag := _tag(wanted.strip("\ufeff \t\r\n").lower()[:200])):
            return f"node:{tag}", source
    return "", ""


def _tag(wanted: str) -> str:
    if named := _EXACT.fullmatch(wanted) or re.fullmatch(r"lts/([a-z]+)", wanted):
        return named[1]
    if not _COMPARISON.match(wanted):
        return ""
    ranges = [re.sub(r"(\S+) +- +(\S+)", r">=\1 <=\2", each) for each in wanted.split("||")]
    fits = (n for n in _PREFERRED if any(all(_allows(n, *c) for c in _COMPARISON.findall(each)) for each in ranges))
    return str(next(fits, ""))


def _allows(major: int, operator: str, number: str, rest: str) -> bool:
    """Whether one comparison of a range allows the last release of this major version."""
    bound = int(number)
    return {
        ">=": major >= bound,
        ">": major > bound or (major == bound and bool(rest)),
        "<=": major <= bound,
        "<": major < bound,
    }.get(operator, major == bound)
