"""Settings for gathering evidence."""

from dataclasses import dataclass, fields

from judge.errors import InputError
from judge.settings.values import Trust, choice, command, integer, known, number, option, text, words

MAX_PROJECTS = 100


@dataclass(frozen=True, kw_only=True)
class Project:
    """One part of a monorepo. Its commands run in `directory`, and only if a candidate touches its `paths`."""

    name: str = ""
    paths: tuple[str, ...] = ()
    directory: str = ""
    image: str = ""
    setup: str = ""
    test: str = ""
    test_some: str = ""


def _project(value: object) -> Project:
    if not isinstance(value, dict):
        raise InputError("Each project is a mapping with `paths`, and optionally `image`, `setup` and `test`.")
    keys = [entry.name.replace("_", "-") for entry in fields(Project)]
    given = {known(name, keys, "a key of a project"): item for name, item in value.items()}
    directory = text(given.get("directory", "")).removeprefix("./").strip("/")
    paths = words(given.get("paths", directory))
    if not paths:
        raise InputError("A project needs `paths` or a `directory`.")
    return Project(
        name=text(given.get("name", "")) or directory or paths[0].strip("/*"),
        paths=paths,
        directory="" if directory == "." else directory,
        image=text(given.get("image", "")),
        setup=command(given.get("setup", "")),
        test=command(given.get("test", "")),
        test_some=command(given.get("test-some", "")),
    )


def _projects(value: object) -> tuple[Project, ...]:
    if not isinstance(value, list) or len(value) > MAX_PROJECTS:
        raise InputError(f"Expected a list of at most {MAX_PROJECTS} projects, in the settings file.")
    projects = tuple(map(_project, value))
    if len({project.name for project in projects}) < len(projects):
        raise InputError("Two projects have one name. Give each a `name` of its own.")
    return projects


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    setup: str = option("", command, "Shell command that installs dependencies. It has the network.")
    test: str = option("", command, "Shell command that runs the tests and writes JUnit XML to $JUNIT_XML.")
    test_some: str = option("", command, "Shell command that runs only the files in $JUDGE_TEST_FILES.")
    suite: str = option(
        "full", choice("full", "affected"), "Which tests each candidate runs; the recommended one runs them all."
    )
    acceptance: tuple[str, ...] = option(
        (), words, "Tests that outrank all else: paths on the base, or a ref that adds them."
    )
    search: int = option(
        24,
        integer(0, 1000),
        "Varied inputs to try for each source of tests. 0 tries none, flips no condition and counts no work.",
    )
    timeout: float = option(1800.0, number(0.1, 86400), "Seconds for one test run.")
    setup_timeout: float = option(1800.0, number(0.1, 86400), "Seconds for one set-up.")
    jobs: int = option(0, integer(0, 256), "Runs at a time; 0 is one for each core.", reproduced=False)
    cache_dir: str = option(
        "", text, "Folder that keeps runs from one verdict to the next.", trust=Trust.OWN_REPOSITORY, reproduced=False
    )
    max_candidates: int = option(100, integer(1, 200), "The most candidates in one contest.")
    projects: tuple[Project, ...] = option(
        (), _projects, "The parts of a monorepo, each with commands of its own.", spell=None
    )
