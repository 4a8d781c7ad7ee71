"""The set-up for a Python project: an environment in `$JUDGE_VENV`, filled by the project's own tool."""

import re
import shlex
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from judge.languages.protocol import ProjectFiles
from judge.languages.python.borrowing import BORROW
from judge.languages.python.layout import ini_sections, read, strings, toml_table
from judge.languages.python.recipes import ALL, CHECKS_VENV, Recipe
from judge.languages.python.versions import OLDEST, Versions
from judge.languages.shell import program_of

_TEST_GROUPS, _DEVELOPMENT_GROUPS = ("test", "tests", "testing"), ("dev", "develop", "development")
_REQUIREMENTS = re.compile(
    r"(?:(?:dev|tests?|testing)[-_/])?requirements(?:[-_./](?:dev|tests?|testing|base|common))?\.txt"
    r"|requirements/requirements(?:[-_](?:tests?|testing))?\.txt"
)
_ONLY_PYTEST = re.compile(r"\s*(?:pytest\s*(?:>=?[\d. ]+)?)?\s*(?:#.*)?")
_DECLARES = re.compile(r"install_requires|extras_require|tests_require")
_NEEDS_BUILDING = re.compile(
    r"ext[-_]modules|maturin|mesonpy|scikit[-_]build|pytest11|version[-_]file|write_to|project\.scripts|console_scripts"
)
_TOP_MODULE = re.compile(r"(?:src/)?\w+/(?:__init__|_*version_*)\.py")
_READS_METADATA = re.compile(r"importlib(?:[._]| import )metadata|pkg_resources")
_VERSION_FROM_GIT = re.compile(r"setuptools[-_]scm|hatch-vcs|use_scm_version")
# What a command needs by its own words, in case a workflow installs it in a way that cannot be read.
_CALLED = {
    r"\bcoverage ": "coverage",
    r" --cov\b": "pytest-cov",
    r"pytest.* -n": "pytest-xdist",
    r"django|manage\.py": "django",
}

_LINTERS = re.compile(r"ruff|flake8|black|isort|mypy|pylint|pyflakes|py(?:code|doc)style|codespell")
_PIP = '"$JUDGE_VENV/bin/python" -m pip install -q'
# With no tag to go by, the version would be lower than any that a dependency accepts.
_VERSION_WITHOUT_TAG = "{ git describe --tags >/dev/null 2>&1 || export SETUPTOOLS_SCM_PRETEND_VERSION=9999.0.0; }"
_ACTIVATE = 'export VIRTUAL_ENV="$JUDGE_VENV"'
_UV_SETTINGS = 'export UV_PROJECT_ENVIRONMENT="$JUDGE_VENV" UV_PYTHON="$JUDGE_VENV/bin/python" UV_NO_CACHE=1'


def _get(tool: str, project: ProjectFiles) -> str:
    """In an environment of its own, made outside the tree, where a version manager would obey `.python-version`."""
    wanted = shlex.quote(tool + _required_version(tool, project))
    return (
        f"([ ! -e ~/.local/bin/{tool} ] || exit 0; mkdir -p ~/.local/bin && cd ~/.local && python3 -m venv {tool}"
        f" && {tool}/bin/pip install -q --no-compile {wanted} && ln -sf ../{tool}/bin/{tool} bin)"
    )


def _required_version(tool: str, project: ProjectFiles) -> str:
    """uv and Poetry refuse to run in any other."""
    settings = toml_table(read(project, "pyproject.toml"), "tool", tool)
    if tool == "uv" and "uv.toml" in project.paths:
        settings = toml_table(read(project, "uv.toml"))
    required = str(settings.get("required-version" if tool == "uv" else f"requires-{tool}", "")).strip()
    try:
        return str(SpecifierSet(f"=={required}" if required[:1].isdigit() else required))
    except InvalidSpecifier:
        return ""


def _fits(lowest: int | None, highest: int | None) -> str:
    bounds = f"{lowest or OLDEST} <= sys.version_info[1]" + (f" <= {highest}" if highest else "")
    return f"python3 -c 'import sys; sys.exit(not {bounds})'"


def _by_uv(python: Versions, options: str) -> str:
    """uv finds a fitting interpreter on the machine, or else fetches one. A pin is only a preference."""
    wanted = f">=3.{python.lowest or OLDEST}" + (f",<3.{python.highest + 1}" if python.highest else "")
    requests = [f"3.{python.best}", wanted] if python.pinned else [wanted]
    attempts = [f'uv venv -q{options} --python {shlex.quote(request)} "$JUDGE_VENV"' for request in requests]
    missing = f"error: This project needs Python {wanted}. Put one on PATH, or use the container sandbox."
    return f"{{ {' || '.join(attempts)} || {{ echo '{missing}' >&2; exit 1; }}; }}"


def _suits(python: Versions) -> str:
    """A command that passes if `python3` will do; empty if any will."""
    if python.pinned:
        return _fits(python.best, python.best)
    return _fits(python.lowest, python.highest) if python.lowest or python.highest else ""


def _environment(python: Versions, project: ProjectFiles) -> str:
    plain = 'python3 -m venv "$JUDGE_VENV"'
    if not _suits(python):
        return plain
    return f"if {_suits(python)}; then {plain}; else {_get('uv', project)} && {_by_uv(python, ' --seed')}; fi"


def _if_possible(command: str) -> str:
    """A linter that cannot be had fails its own step, on the base too, and does not stop the tests."""
    return f"{{ {command} || true; }}"


def _linters(recipe: Recipe) -> list[str]:
    programs = (program_of(step).split()[0] for step in recipe.steps)
    return list(dict.fromkeys(filter(_LINTERS.fullmatch, programs)))


def _needs_more_than_pytest(requirements: Any) -> bool:
    return not isinstance(requirements, list) or not all(_ONLY_PYTEST.fullmatch(str(line)) for line in requirements)


def _chosen(named: Collection[str], offered: dict[str, Any], *, complete: bool) -> list[str]:
    """Those that the recipe names and, unless it is complete, those that are for tests by their own name."""
    usual = [name for name in _TEST_GROUPS if name in offered] or [n for n in _DEVELOPMENT_GROUPS if n in offered]
    usual = [] if complete else [name for name in usual if _needs_more_than_pytest(offered[name])]
    wanted = {name.lower().replace("_", "-") for name in (*named, *usual)}
    return [name for name in offered if ALL in wanted or name.lower().replace("_", "-") in wanted]


def _options(option: str, names: Iterable[str]) -> str:
    return "".join(f" {option} {shlex.quote(name)}" for name in names)


@dataclass(frozen=True)
class _Installer:
    project: ProjectFiles
    recipe: Recipe
    python: Versions

    def table(self, *keys: str) -> dict[str, Any]:
        return toml_table(read(self.project, "pyproject.toml"), *keys)

    def offered_extras(self) -> dict[str, Any]:
        script, config = read(self.project, "setup.py"), ini_sections(read(self.project, "setup.cfg"))
        extras = self.table("project", "optional-dependencies") | self.table("tool", "poetry", "extras")
        extras |= self.table("tool", "setuptools", "dynamic", "optional-dependencies")
        extras |= {name: text.split("\n") for name, text in config.get("options.extras_require", {}).items()}
        if "extras_require" in script:
            names = [*re.findall(r"""["'](\w+)["']\s*[:\]]""", script), *self.recipe.extras]
            extras |= {name: [name] for name in names if name != ALL}
        return extras

    def hatch(self, key: str) -> list[str]:
        environments = (self.table("tool", "hatch", "envs", name) for name in ("hatch-test", *_TEST_GROUPS, "default"))
        found = next(filter(None, environments), {})
        return [] if self.recipe.complete else strings(found.get(key)) + strings(found.get(f"extra-{key}"))

    def extras(self) -> list[str]:
        named = [*self.recipe.extras, *self.hatch("features")]
        return _chosen(named, self.offered_extras(), complete=self.recipe.complete)

    def groups(self, offered: dict[str, Any]) -> list[str]:
        return _chosen(self.recipe.groups, self.table("dependency-groups") | offered, complete=self.recipe.complete)

    def for_checks(self, install: str) -> list[str]:
        """These come first, so that the tests get the versions that they ask for."""
        checks = self.recipe.checks or Recipe()
        return [_if_possible(f"{install} {shlex.join(words)}") for words in checks.installs]

    def others(self, install: str) -> list[str]:
        """Each in its turn, as the recipe has them, since a later one may overrule an earlier one."""
        test = " ".join(self.recipe.steps)
        called = ["pytest", *(package for pattern, package in _CALLED.items() if re.search(pattern, test))]
        called += _linters(self.recipe.checks or Recipe())
        return [*self.for_checks(install), *(f"{install} {shlex.join(w)}" for w in (*self.recipe.installs, called))]

    def uv(self) -> list[str]:
        recipe = self.recipe
        selections = [f" {shlex.join(words)}".rstrip() for words in recipe.syncs]
        if not selections or recipe.extras or recipe.groups:
            groups = self.groups({})
            options = " --no-default-groups" if groups and recipe.complete else ""
            options += " --all-packages" if self.table("tool", "uv", "workspace") else ""
            selections.append(f"{options}{_options('--group', groups)}{_options('--extra', self.extras())}")
        for_checks = [f" {shlex.join(words)}".rstrip() for words in (recipe.checks or Recipe()).syncs]
        # As with `uv run`, each adds to what is there.
        sync = "uv sync -q" + (" --frozen" if "uv.lock" in self.project.paths else "")
        sync += " --inexact" if len(selections) + len(for_checks) > 1 else ""
        syncs = [*(_if_possible(sync + each) for each in for_checks), *(sync + each for each in selections)]
        start = [_get("uv", self.project), _by_uv(self.python, ""), _UV_SETTINGS]
        return [*start, *syncs, *self.others("uv pip install -q")]

    def tool(self, name: str, command: str) -> list[str]:
        start = [_environment(self.python, self.project), _get(name, self.project), _ACTIVATE]
        return [*start, f"{name} {command}", *self.others(_PIP)]

    def poetry(self) -> list[str]:
        options = _options("--with", self.groups(self.table("tool", "poetry", "group")))
        return self.tool("poetry", f"install --no-interaction --no-cache{options}{_options('--extras', self.extras())}")

    def package(self) -> list[str]:
        """pip's arguments for the project itself; none if its source on the path is enough."""
        pyproject, script, config = (read(self.project, name) for name in ("pyproject.toml", "setup.py", "setup.cfg"))
        table, extras = self.table("project"), self.extras()
        if not (script or "[options" in config or (table and ("[build-system]" in pyproject or "dynamic" in table))):
            # An application: a build tool could only guess at its packages.
            lists = (table.get("dependencies"), *map(self.offered_extras().get, extras))
            lines = [line for each in lists for line in strings(each)]
            return lines if _needs_more_than_pytest(lines) else []
        needed = (
            self.recipe.installs_project
            or extras
            or _needs_more_than_pytest(table.get("dependencies", []))
            or "dependencies" in str(table.get("dynamic"))
            or _DECLARES.search(script + config)
            or _NEEDS_BUILDING.search(pyproject + script + config)
            or any(
                _READS_METADATA.search(read(self.project, p)) for p in filter(_TOP_MODULE.fullmatch, self.project.paths)
            )
        )
        return ["-e", f".[{','.join(extras)}]" if extras else "."] if needed else []

    def pip(self) -> tuple[list[str], list[str]]:
        """The commands, and the files that they follow."""
        files = [] if self.recipe.complete else sorted(filter(_REQUIREMENTS.fullmatch, self.project.paths))
        files = [path for path in files if _needs_more_than_pytest(read(self.project, path).split("\n"))]
        groups, pdm = self.groups({}), self.table("tool", "pdm", "dev-dependencies")
        wanted = [*self.package(), *(f"--group={name}" for name in groups), *self.hatch("dependencies")]
        if not self.recipe.complete:
            wanted += strings(self.table("tool", "uv").get("dev-dependencies"))
            wanted += [line for name in _chosen(self.recipe.groups, pdm, complete=False) for line in strings(pdm[name])]
        manifests = [name for name in ("pyproject.toml", "setup.cfg", "setup.py") if name in self.project.paths]
        sources = [*(manifests[:1] if wanted else ()), *files]
        wanted += [word for path in files for word in ("-r", path)]
        environment = _environment(self.python, self.project)
        *stated, called = self.others(_PIP)
        if not wanted and not stated and called == f"{_PIP} pytest" and not self.recipe.source:
            ready = " && ".join(filter(None, (_suits(self.python), BORROW)))
            return [f"{{ {ready} || {{ {environment} && {called}; }}; }}"], []
        if self.recipe.project_options and wanted[:1] == ["-e"]:
            stated.append(f"{_PIP} {shlex.join([*self.recipe.project_options, *wanted[:2]])}")
            wanted = wanted[2:]
        newer_pip = [f"{_PIP} 'pip>=25.1'"] if groups else []
        return [environment, *newer_pip, *stated, " ".join([called, *map(shlex.quote, wanted)])], sources


def _checks_environment(project: ProjectFiles, checks: Recipe, python: Versions) -> str:
    """A second one, as in CI: a type checker's own packages would hide an import that the project does not declare."""
    if checks.syncs or checks.installs_project or checks.groups:
        commands, _ = _commands(project, replace(checks, source="checks", checks=Recipe(steps=checks.steps)), python)
    else:
        installs = filter(None, (*checks.installs, _linters(checks)))
        commands = [_environment(python, project), *(f"{_PIP} {shlex.join(words)}" for words in installs)]
    return _if_possible(f"(JUDGE_VENV={CHECKS_VENV} && {' && '.join(commands)})")


def _commands(project: ProjectFiles, recipe: Recipe, python: Versions) -> tuple[list[str], list[str]]:
    installer = _Installer(project, recipe, python)
    poetry = installer.table("tool", "poetry")
    if "uv.lock" in project.paths or (recipe.syncs and installer.table("project")):
        commands, sources = installer.uv(), ["uv.lock" if "uv.lock" in project.paths else "pyproject.toml"]
    elif "poetry.lock" in project.paths or poetry.keys() & {
        "dependencies",
        "dev-dependencies",
        "group",
        "package-mode",
    }:
        commands, sources = installer.poetry(), ["poetry.lock" if "poetry.lock" in project.paths else "pyproject.toml"]
    elif "Pipfile.lock" in project.paths and not recipe.complete:
        commands, sources = installer.tool("pipenv", "sync --dev"), ["Pipfile.lock"]
    else:
        commands, sources = installer.pip()
    return commands, sources


def setup(project: ProjectFiles, recipe: Recipe, python: Versions) -> tuple[str, str]:
    """The command, and the files that it follows."""
    commands, sources = _commands(project, recipe, python)
    if recipe.apart:
        commands.insert(0, _checks_environment(project, recipe.apart, python))
    if _VERSION_FROM_GIT.search("".join(read(project, name) for name in ("pyproject.toml", "setup.py", "setup.cfg"))):
        commands.insert(0, _VERSION_WITHOUT_TAG)
    stated = [recipe.source] if recipe.installs or recipe.extras or recipe.groups or recipe.syncs else []
    return " && ".join(commands), ", ".join(dict.fromkeys([*sources, *stated]))
