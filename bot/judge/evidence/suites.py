"""Which projects a contest touches, and the commands for each."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from judge.errors import InputError
from judge.evidence.base_files import BaseFiles
from judge.languages import LANGUAGES, role_of
from judge.languages.ci import WORKFLOW
from judge.languages.protocol import Defaults, ProjectFiles
from judge.languages.python import borrowing
from judge.languages.steps import scripts_for
from judge.prose import code
from judge.settings import Settings
from judge.settings.running import Project
from judge.types.contest import Contest, Role
from judge.types.runs import Overlay, Suite


def covers(patterns: Sequence[str], path: str) -> bool:
    """A pattern is a glob, a file or a folder; none at all covers everything."""
    plain = (pattern.removeprefix("./").rstrip("/") for pattern in patterns)
    return not patterns or any(p == "." or fnmatchcase(path, p) or fnmatchcase(path, f"{p}/*") for p in plain)


def choose_suites(contest: Contest, base: BaseFiles, settings: Settings, *, contained: bool) -> tuple[Suite, ...]:
    """`contained` says that the commands run in an image, which has none of the caller's packages."""
    touched = {path for merged in contest.candidates for c in merged.changes for path in (c.path, c.base_path)}
    touched |= {change.path for change in contest.acceptance}
    projects = [project for project in settings.projects if any(covers(project.paths, path) for path in touched)]
    # A change outside every project may affect any of them.
    chosen = projects or settings.projects or [Project()]
    return tuple(_suite(project, contest, base, settings, contained) for project in chosen)


def _project_files(base: BaseFiles, directory: str) -> ProjectFiles:
    prefix = f"{directory}/" if directory else ""
    places = {path.removeprefix(prefix): path for path in base.paths if path.startswith(prefix)}
    places |= {path: path for path in base.paths if WORKFLOW.fullmatch(path)} if directory and places else {}

    def read(path: str) -> str:
        blob = base.read(places.get(path, prefix + path))
        return blob.text if blob else ""

    return ProjectFiles(frozenset(places), read, directory)


def _exports(variables: Iterable[tuple[str, str]]) -> str:
    return "".join(f"export {name}={word}\n" for name, word in variables)


def _unless_passed(variables: Iterable[tuple[str, str]], passed: Collection[str]) -> tuple[tuple[str, str], ...]:
    """A variable that the user passes in outranks the workflow's."""
    return tuple((name, word) for name, word in variables if name not in passed)


def _borrowing(setup: str, base: BaseFiles) -> str:
    """Only what the base imports can be borrowed, and only if it declares nothing: a candidate cannot add to that."""
    lines = base.lines(["import "]) if borrowing.BORROW in setup else ()
    return borrowing.definition(borrowing.imported_modules(line for path, line in lines if path.endswith(".py")))


def _suite(project: Project, contest: Contest, base: BaseFiles, settings: Settings, contained: bool) -> Suite:
    files = _project_files(base, project.directory)
    if not files.paths and project.directory:
        raise InputError(
            f"The directory {code(project.directory)} of a project is not on the base. Correct `projects`."
        )
    test, setup, image = project.test or settings.test, project.setup or settings.setup, project.image or settings.image
    known = {language: defaults for language in LANGUAGES if (defaults := language.defaults(files))}
    if not test and not known:
        where = code(project.name or contest.subject.base)
        raise InputError(f"Found no Python, JavaScript or Go project in {where}. Give the command as `test`.")
    language = (scripts_for(test, files).language if test else None) or next(iter(known), LANGUAGES[0])
    default = known.get(language, Defaults(test=test))
    scripts = scripts_for(test or default.test, files)
    # With a command of their own, people expect the toolchain that they have: their PATH, or their image.
    chooses_setup = language in known and not setup and (not test or (contained and not image))
    sources = {
        "setup": "" if setup else default.setup_source,
        "test": "" if test else default.test_source,
        "image": "" if image else default.image_source,
    }
    variables = _unless_passed(default.variables, settings.env)
    preludes = [each.prelude(files) for each in dict.fromkeys([*known, language])]
    setup_variables = () if setup else _unless_passed(default.setup_variables, settings.env)
    return Suite(
        name=project.name,
        base_tree=contest.base_tree,
        paths=project.paths,
        directory=project.directory,
        image=image or default.image or language.image,
        setup=default.setup if chooses_setup else setup,
        command=test or default.test,
        test=scripts.whole,
        steps=scripts.steps,
        test_some=project.test_some or ("" if project.test else settings.test_some) or scripts.some,
        prelude=_exports(variables) + "\n".join(filter(None, preludes)),
        setup_prelude=_exports(setup_variables) + _borrowing(setup or default.setup, base),
        variables=variables,
        left_out=() if test else default.left_out,
        chosen=not test or (chooses_setup and bool(default.setup)),
        sources=tuple((name, source) for name, source in sources.items() if source),
        setup_language=language.name if chooses_setup or (default.setup and not setup) else "",
        test_language="" if test else language.name,
        spare_setup="" if setup or chooses_setup else default.setup,
    )


def _candidate_files(suite: Suite, base: BaseFiles, changes: Overlay) -> ProjectFiles:
    paths = (base.paths - changes.keys()) | {path for path, blob in changes.items() if blob}
    files = BaseFiles(frozenset(paths), lambda path: changes[path] if path in changes else base.read(path))
    return _project_files(files, suite.directory)


def _defaults(language_name: str, files: ProjectFiles) -> Defaults | None:
    return next((each.defaults(files) for each in LANGUAGES if each.name == language_name), None)


def setup_for(suite: Suite, base: BaseFiles, code: Overlay) -> str:
    """A set-up that the judge chose follows a candidate's manifests, so that its first dependency is installed."""
    installs = any(role_of(path) is Role.DEPENDENCIES or WORKFLOW.fullmatch(path) for path in code)
    if suite.spare_setup or not suite.setup_language or not installs:
        return suite.setup
    defaults = _defaults(suite.setup_language, _candidate_files(suite, base, code))
    return defaults.setup if defaults else suite.setup


def own_suite(suite: Suite, base: BaseFiles, changes: Overlay) -> Suite:
    """With the test command as a candidate's own manifests and workflows have it."""
    if all(role_of(path) not in (Role.DEPENDENCIES, Role.RUNNER, Role.OTHER) for path in changes):
        return suite
    files = _candidate_files(suite, base, changes)
    defaults = _defaults(suite.test_language, files)
    scripts = scripts_for(defaults.test if defaults else suite.command, files)
    before = _defaults(suite.test_language, _project_files(base, suite.directory))
    variables = _changed_variables(dict(before.variables), dict(defaults.variables)) if before and defaults else ""
    return replace(suite, test=variables + scripts.whole, steps=scripts.steps)


def _changed_variables(before: dict[str, str], after: dict[str, str]) -> str:
    unset = "".join(f"unset {name}\n" for name in before if name not in after)
    return unset + _exports((name, word) for name, word in after.items() if before.get(name) != word)
