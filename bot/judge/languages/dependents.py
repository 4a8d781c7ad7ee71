"""How Jest, Vitest and Go are asked which tests depend on some files. Each answer comes from the base alone."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

_NO_TEST = "-t 'judge: no test has this name' --passWithNoTests --coverage.enabled=false"
_JEST = "--runTestsByPath $JUDGE_TEST_FILES"
_VITEST = re.compile(r"""(vitest[\w./]*["']?) run (.*\$JUDGE_TEST_FILES)(?=.*reporter\.mjs)""")
_GO_TAGS = re.compile(r" --?(?:tags|mod)[ =]\S+")
_GO_LIST = (
    """go list -e -test{flags} -f '{{{{.ImportPath}}}}|{{{{.Dir}}}}|{{{{join .Deps "|"}}}}' ./... """
    """> "$JUDGE_OUT/go.list" && sed "s#|$JUDGE_TREE/*#|#" "$JUDGE_OUT/go.list" > "$JUDGE_OUT/{record}\""""
)
PACKAGES_RECORD = "packages.jsonl"

# Code that may reach any other without importing it, as extended regular expressions.
JAVASCRIPT_ESCAPES = r"""child_process|worker_threads|["']execa["']|cross-spawn|(require|import)\(([^"' ]|["'].*\+)"""
GO_ESCAPES = r'"os/exec"|"plugin"|os\.StartProcess|testscript'
SETUP_OPTIONS = "setupFiles|globalSetup|globalTeardown|testEnvironment|snapshotSerializers"
_SETUP_VALUE = re.compile(rf"""(?:{SETUP_OPTIONS})\w*["']?\s*[:= ]\s*(\[[^\]]*\]|.*)""")


def module_of(path: str) -> str:
    """The word by which an import names the file."""
    file = PurePosixPath(path)
    return file.parent.name if file.stem in ("__init__", "index") and file.parent.name else file.stem


def setup_modules(configs: Iterable[str]) -> set[str]:
    """The names of the modules that these settings of Jest or Vitest may load before any test."""
    values = " ".join(value for text in configs for value in _SETUP_VALUE.findall(text))
    paths = re.findall(r"[\w./-]+", values)  # with or without a suffix
    return {"setupTests", *map(module_of, paths), *(PurePosixPath(path).name for path in paths)}


def related_command(test_some: str) -> str:
    """A command whose report names the test files that import `$JUDGE_TEST_FILES`; empty for any other runner."""
    if _JEST in test_some:
        # Jest follows imports only through the files under its `roots`.
        query = f'--roots "$JUDGE_TREE" --findRelatedTests $JUDGE_TEST_FILES {_NO_TEST.replace(".enabled", "")}'
        return test_some.replace(" --coverage ", " ").replace(_JEST, query)
    found = _VITEST.search(test_some)
    if not found:
        return ""
    options = re.sub(r"--coverage\S* ", "", found[2])
    return test_some.replace(found[0], f"{found[1]} related --run {options} {_NO_TEST}")


def packages_command(test_some: str) -> str:
    """A command that lists what each Go package and its tests import; empty for any other runner."""
    if "$(judge_go_packages)" not in test_some:
        return ""
    return _GO_LIST.format(flags="".join(_GO_TAGS.findall(test_some)), record=PACKAGES_RECORD)


@dataclass(frozen=True)
class Packages:
    listing: str

    def dependents(self, folders: Collection[str]) -> set[str]:
        """The folders of the packages that are in `folders`, or whose code or tests import one that is."""
        # A package that is compiled again for a test is listed as `name [other.test]`.
        rows = [re.sub(r" \[[^|]*\]", "", line).split("|") for line in self.listing.splitlines() if "|" in line]
        names = {name for name, folder, *_ in rows if folder in folders}
        return {folder for name, folder, *imports in rows if not names.isdisjoint([name, *imports])}
