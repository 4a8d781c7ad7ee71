"""Which projects a contest touches, and the commands for each."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from judge.errors import InputError
from judge.evidence.base_files import BaseFiles
from judge.languages import LANGUAGES, role_of
from judge.languages.protocol import Defaults, ProjectFiles
from judge.languages.steps import scripts_for
from judge.model.contest import Contest, Role
from judge.model.runs import Overlay, Suite
from judge.prose import code
from judge.settings import Settings
from judge.settings.running import Project


def covers(patterns: Sequence[str], path: str) -> bool:
    """A pattern is a glob, a file or a folder; none at all covers everything."""
    plain = (pattern.removeprefix("./").rstrip("/") for pattern in patterns)
    return not patterns or any(p == "." or fnmatchcase(path, p) or fnmatchcase(path, f"{p}/*") for p in plain)


def choose_suites(contest: Contest, base: BaseFiles, settings: Settings, *, contained: bool) -> tuple[Suite, ...]:
    """`contained` says that the commands run in an image, which has none of the caller's packages."""
    touched = {path for patch in contest.patches for c in patch.changes for path in (c.path, c.base_path)}
    touched |= {change.path for change in contest.acceptance}
    projects = [project for project in settings.projects if any(covers(project.paths, path) for path in touched)]
    # A change outside every project may affect any of them.
    chosen = projects or settings.projects or [Project()]
    return tuple(_suite(project, contest, base, settings, contained) for project in chosen)


def _project_files(base: BaseFiles, directory: str) -> ProjectFiles:
    prefix = f"{directory}/" if directory else ""

    def read(path: str) -> str:
        blob = base.read(prefix + path)
        return blob.text if blob else ""

    return ProjectFiles(frozenset(path.removeprefix(prefix) for path in base.paths if path.startswith(prefix)), read)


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
    return Suite(
        name=project.name,
        base_tree=contest.base_tree,
        paths=project.paths,
        directory=project.directory,
        image=image or default.image or language.image,
        setup=default.setup if chooses_setup else setup,
        test=scripts.whole,
        test_some=project.test_some or ("" if project.test else settings.test_some) or scripts.some,
        prelude="\n".join(filter(None, (each.prelude(files) for each in dict.fromkeys([*known, language])))),
        chosen=not test or (chooses_setup and bool(default.setup)),
        setup_language=language.name if chooses_setup else "",
    )


def setup_for(suite: Suite, base: BaseFiles, code: Overlay) -> str:
    """A set-up that the judge chose follows a candidate's manifests, so that its first dependency is installed."""
    language = next((each for each in LANGUAGES if each.name == suite.setup_language), None)
    if language is None or not any(role_of(path) is Role.DEPENDENCIES for path in code):
        return suite.setup
    paths = (base.paths - code.keys()) | {path for path, blob in code.items() if blob}
    files = BaseFiles(frozenset(paths), lambda path: code[path] if path in code else base.read(path))
    commands = language.defaults(_project_files(files, suite.directory))
    return commands.setup if commands else suite.setup
