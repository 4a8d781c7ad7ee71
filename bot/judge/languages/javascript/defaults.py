"""How a project installs and tests itself, by its manifest, its lock file and its CI."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from judge.languages.ci import ci_jobs
from judge.languages.javascript.images import image_of
from judge.languages.javascript.layout import role
from judge.languages.javascript.manifest import (
    LOCK_FILES,
    Manager,
    manager_of,
    manifest_of,
    packages_in,
    scripts_in,
    text_of,
)
from judge.languages.javascript.monorepos import member_patterns
from judge.languages.javascript.scripts import reached
from judge.languages.layout import is_generated
from judge.languages.protocol import Defaults, ProjectFiles
from judge.types.contest import Role

_CALLS_SCRIPT = re.compile(r"(?:npm|pnpm|yarn|bun)(?: run| run-script)?(?: -s| --silent)? ([\w:-]+)(?: .*)?")
_IS_TEST = re.compile(r"(?:.*[:-])?(?:tests?|unit|coverage|cov|spec)(?:[:-].*)?")
_NOT_UNIT = re.compile(r"e2e|browser|watch|lint|types?\b|format|dts|size|update")
_IS_BUILD = re.compile(r"(?:build|compile)(?:[:-].*)?")
_INSTALL_FLAGS = ("--legacy-peer-deps", "--force", "--ignore-scripts", "--ignore-engines", "--no-frozen-lockfile")
_IMPORT = re.compile(r"""(?:\bfrom|\bimport|\brequire)[ (]*['"]([^'"\n]+)['"]""")
_MOST_FILES_READ = 200


@dataclass(frozen=True)
class _TestJob:
    """A CI job that runs a test script."""

    path: str
    before: tuple[str, ...]  # its commands before that
    script: str


def defaults(project: ProjectFiles) -> Defaults | None:
    manifest, manager = manifest_of(project), manager_of(project)
    scripts, packages = scripts_in(manifest), packages_in(manifest)
    tests = sorted(path for path in project.paths if not is_generated(path) and role(path) is Role.TEST)
    if not ("package.json" in project.paths or tests) or (
        project.paths & {"go.mod", "go.work"} and "test" not in scripts
    ):
        return None
    jobs = _test_jobs(project, scripts)
    is_monorepo = bool(member_patterns(project))
    setup, setup_source = (
        _setup(project, manager, jobs) if packages or is_monorepo or manager.name != "npm" else ("", "")
    )
    script = next((name for name in ("test", *(job.script for job in jobs), "test:unit") if name in scripts), "")
    if script:
        test, test_source = _run(manager, script), "package.json" if script == "test" or not jobs else jobs[0].path
    else:
        runner = next((name for name in ("vitest", "jest", "mocha", "ava") if name in packages), "")
        test, test_source = runner or "node --test", runner and "package.json"
    build = _build_script(scripts, jobs)
    unbuilt = build and build not in reached(scripts, script) | reached(scripts, "prepare")
    if unbuilt and ((is_monorepo and jobs) or _tests_import_a_build(project, tests)):
        test, test_source = f"{_run(manager, build)} && {test}", jobs[0].path if jobs else test_source
    image, image_source = image_of(project)
    return Defaults(
        setup=setup,
        setup_source=setup_source,
        test=test,
        test_source=test_source,
        image=image,
        image_source=image_source,
    )


def _run(manager: Manager, script: str) -> str:
    return f"{manager.name} test" if script == "test" and manager.name != "bun" else f"{manager.name} run {script}"


def _script_of(command: str) -> str:
    return called[1] if (called := _CALLS_SCRIPT.fullmatch(command)) else ""


def _test_jobs(project: ProjectFiles, scripts: dict[str, str]) -> list[_TestJob]:
    """Those that run the `test` script itself come first."""
    found = []
    for job in ci_jobs(project):
        commands = [command.strip() for line in job.commands for command in line.split("&&")]
        for index, script in enumerate(map(_script_of, commands)):
            if script in scripts and _IS_TEST.fullmatch(script) and not _NOT_UNIT.search(script):
                found.append(_TestJob(job.path, tuple(commands[:index]), script))
                break
    return sorted(found, key=lambda job: job.script != "test")


def _setup(project: ProjectFiles, manager: Manager, jobs: Sequence[_TestJob]) -> tuple[str, str]:
    installs = re.compile(rf"{manager.name}(?: (ci|install|i))?((?: +--[\w=-]+)*)")
    in_ci = next(((job, m) for job in jobs[:1] for m in map(installs.fullmatch, job.before) if m), None)
    flags = [flag for flag in (in_ci[1][2].split() if in_ci else ()) if flag in _INSTALL_FLAGS]
    locks = [lock for lock, name in LOCK_FILES.items() if name == manager.name and lock in project.paths]
    if manager.name == "npm":
        exact = locks and not (in_ci and in_ci[1][1] in ("install", "i"))
        install = f"npm {'ci' if exact else 'install'} --no-audit --no-fund"
    elif manager.is_modern_yarn:
        install = f"yarn install --{'' if locks else 'no-'}immutable"
        if "npmRegistryServer" not in text_of(project, ".yarnrc.yml"):  # it does not read npm's settings
            install = f'YARN_NPM_REGISTRY_SERVER="$(cd && npm config get registry)" {install}'
    else:
        install = (
            f"{manager.name} install{' --frozen-lockfile' if locks and '--no-frozen-lockfile' not in flags else ''}"
        )
    sources = [manager.source, *locks[:1], *([in_ci[0].path] if in_ci and flags else [])]
    return _with_manager(manager, " ".join([install, *flags])), ", ".join(dict.fromkeys(sources))


def _with_manager(manager: Manager, install: str) -> str:
    """The manager goes where test runs find it too. npm installs it, since Node no longer comes with corepack."""
    if manager.name == "npm" and not manager.version:
        return install
    name = "@yarnpkg/cli-dist" if manager.is_modern_yarn else manager.name
    package = shlex.quote(f"{name}@{manager.version or 'latest'}")
    # Inside the project, npm would refuse to run where `devEngines` names another manager.
    return f'(cd && npm install --global --prefix "$HOME/.local" {package}) && {install}'


def _build_script(scripts: dict[str, str], jobs: Sequence[_TestJob]) -> str:
    """What every CI job builds before it tests."""
    built = [[name for name in map(_script_of, job.before) if _IS_BUILD.fullmatch(name)] for job in jobs] or [["build"]]
    return built[0][0] if all(built) and built[0][0] in scripts else ""


def _tests_import_a_build(project: ProjectFiles, tests: Sequence[str]) -> bool:
    """Whether a test imports a folder, or the package's own entry point, that is not in the repository."""
    manifest = manifest_of(project)
    entries = re.findall(r"'(?:\./)?([\w-]+)/[^']*\.[cm]?js'", str([manifest.get("main"), manifest.get("exports")]))
    folders = {path.partition("/")[0].partition(".")[0] for path in project.paths}
    for path in tests[:_MOST_FILES_READ]:
        for name in _IMPORT.findall(project.read(path)):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
            if name == manifest.get("name") or (name.startswith(".") and target == "."):
                wanted = set(entries)
            else:
                wanted = (
                    {target.partition("/")[0]} & {"dist", "build", "lib", "out", *entries} if name[0] == "." else set()
                )
            if wanted - folders:
                return True
    return False
