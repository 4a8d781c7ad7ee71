"""How a project installs and tests itself, by its manifest, its lock file and its CI."""

import posixpath
import re
import shlex
from collections.abc import Sequence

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
from judge.languages.javascript.workflows import IS_BUILD, TestJob, follow_workflows, instead_of, script_of, test_jobs
from judge.languages.layout import is_generated
from judge.languages.protocol import Defaults, ProjectFiles
from judge.types.contest import Role

_INSTALL_FLAG = re.compile(
    r"--(?:(?:legacy|strict)-peer-deps|force|ignore-(?:scripts|engines|optional)|engine-strict|no-frozen-lockfile"
    r"|no-optional|no-package-lock|(?:omit|include)=\w+|shamefully-hoist)"
)
_IMPORT = re.compile(r"""(?:\bfrom|\bimport|\brequire)[ (]*['"]([^'"\n]+)['"]""")
_MOST_FILES_READ = 200


def defaults(project: ProjectFiles) -> Defaults | None:
    manifest, manager = manifest_of(project), manager_of(project)
    scripts, packages = scripts_in(manifest), packages_in(manifest)
    tests = sorted(path for path in project.paths if not is_generated(path) and role(path) is Role.TEST)
    if not ("package.json" in project.paths or tests) or (
        project.paths & {"go.mod", "go.work"} and "test" not in scripts
    ):
        return None
    all_jobs = ci_jobs(project)
    jobs = test_jobs(all_jobs, project)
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
    if jobs and (stricter := instead_of(test, jobs[0], project)):
        test, test_source = stricter, jobs[0].path
    if unbuilt and ((is_monorepo and jobs) or _tests_import_a_build(project, tests)):
        test, test_source = f"{_run(manager, build)} && {test}", jobs[0].path if jobs else test_source
    image, image_source = image_of(project)
    own = Defaults(
        setup=setup,
        setup_source=setup_source,
        test=test,
        test_source=test_source,
        image=image,
        image_source=image_source,
    )
    return follow_workflows(test, next(iter(jobs), None), all_jobs, project).added_to(own)


def _run(manager: Manager, script: str) -> str:
    return f"{manager.name} test" if script == "test" and manager.name != "bun" else f"{manager.name} run {script}"


def _setup(project: ProjectFiles, manager: Manager, jobs: Sequence[TestJob]) -> tuple[str, str]:
    installs = re.compile(rf"{manager.name}(?: (ci|install|i))?((?: +--[\w=-]+)*)")
    in_ci = next(((job, m) for job in jobs[:1] for m in map(installs.fullmatch, job.before) if m), None)
    flags = [flag for flag in (in_ci[1][2].split() if in_ci else ()) if _INSTALL_FLAG.fullmatch(flag)]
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


def _build_script(scripts: dict[str, str], jobs: Sequence[TestJob]) -> str:
    """What every CI job builds before it tests."""
    built = [[name for name in map(script_of, job.before) if IS_BUILD.fullmatch(name)] for job in jobs] or [["build"]]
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
