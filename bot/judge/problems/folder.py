"""Reading a problem folder."""

from pathlib import Path

from judge.errors import InputError
from judge.files import MEGABYTE, read_text
from judge.problems.documents import Fields, check_labels, parse_cases, parse_json, parse_problem
from judge.problems.types import Exercise, Solution
from judge.prose import code

MAX_PROBLEM_BYTES = MEGABYTE
MAX_CASES_BYTES = 64 * MEGABYTE
MAX_SOURCE_BYTES = MEGABYTE
GENERATOR = "generator.py"


def read_solution(label: str, path: Path, shown: str, declared: str) -> Solution:
    """A missing file is the user's mistake. One that is too large or not text is its author's, and costs only them."""
    if not path.is_file():
        raise InputError(f"The file {code(str(path))} of the solution {code(label)} does not exist.")
    try:
        return Solution(label=label, file=shown, source=read_text(path, MAX_SOURCE_BYTES), declared=declared)
    except InputError as error:
        return Solution(label=label, file=shown, source="", declared=declared, unreadable=str(error))


class _Folder:
    def __init__(self, root: Path, trusted: bool) -> None:
        self.root, self.trusted = root, trusted

    def path(self, name: str) -> Path:
        path = self.root / name
        if not self.trusted and path.exists() and not path.resolve().is_relative_to(self.root.resolve()):
            raise InputError(f"{code(str(path))} leads out of the problem folder. Put the file itself there.")
        return path

    def json(self, name: str, limit: int) -> object:
        return parse_json(read_text(self.path(name), limit), str(self.root / name))

    def solution(self, label: str, file: str, declared: str = "") -> Solution:
        name = file.replace("\\", "/")
        if not (name.startswith("solutions/") and self.path(name).is_file()):
            name = str(Path("solutions", name))
        return read_solution(label, self.path(name), name, declared)

    def listed(self, entries: list[object], source: str) -> list[Solution]:
        candidates = [Fields(entry, f"Candidate {n} of {code(source)}") for n, entry in enumerate(entries, 1)]
        files = [candidate.get("file", str) for candidate in candidates]
        labels = [entry.get("label", str, Path(file).stem) for entry, file in zip(candidates, files, strict=True)]
        check_labels(labels, source)
        claims = [candidate.get("measured_complexity", str, "") for candidate in candidates]
        return list(map(self.solution, labels, files, claims))

    def found(self) -> list[Solution]:
        folder = self.path("solutions")
        paths = sorted(folder.iterdir()) if folder.is_dir() else []
        files = [path for path in paths if path.is_file() and not _is_litter(path.name)]
        check_labels([path.stem for path in files], str(folder))
        return [self.solution(path.stem, path.name) for path in files]


def _is_litter(name: str) -> bool:
    """What editors, file managers and packaging leave beside the solutions."""
    lower = name.lower()
    return (
        lower.startswith((".", "#", "readme."))
        or lower.endswith(("~", ".pyc", ".bak", ".orig", ".swp"))
        or lower in ("__init__.py", "thumbs.db", "desktop.ini", "readme")
    )


def read_folder(root: Path, *, trusted: bool) -> Exercise:
    """Unless it is `trusted`, no file of the folder may lead out of it."""
    if not root.is_dir():
        raise InputError(f"{code(str(root))} is not a folder. Name the folder that holds `problem.json`.")
    folder, source = _Folder(root, trusted), str(root / "problem.json")
    fields = Fields(folder.json("problem.json", MAX_PROBLEM_BYTES), code(source))
    problem = parse_problem(fields, root.resolve().name)
    cases = parse_cases(folder.json("cases.json", MAX_CASES_BYTES), str(root / "cases.json"))
    entries = fields.get("candidates", list, [])
    generator = folder.path(GENERATOR)
    return Exercise(
        problem=problem,
        cases=cases,
        solutions=tuple(folder.listed(entries, source) if entries else folder.found()),
        generator=read_text(generator, MAX_SOURCE_BYTES) if generator.exists() else "",
    )
