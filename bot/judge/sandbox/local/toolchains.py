"""Finding what the programs on `PATH` need, without taking in the folders around them."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

# A folder with one of these is a toolchain as a whole: a venv, conda, Go, a JDK, pyenv and its kin, Homebrew.
_MARKERS = ("pyvenv.cfg", "conda-meta", "src/runtime/proc.go", "lib/jrt-fs.jar", "shims", "Cellar")
# Of any other prefix only these are taken, since `~/.cargo` and the like hold credentials too.
_PARTS = ("lib", "lib64", "libexec", "include", "share", "boot")
_PROGRAM_FOLDERS = ("bin", "sbin", "shims", "condabin")
_PACKAGE_FOLDERS = ("lib/python*/*-packages", "lib/node_modules", "conda-meta", "versions/*/lib/python*/site-packages")
_SELECTORS = ("PYENV_VERSION", "RBENV_VERSION", "NODENV_VERSION", "GOROOT", "JAVA_HOME", "RUSTUP_TOOLCHAIN")
_MOST_LINKS = 10


def search_path() -> str:
    """The caller's `PATH`, without relative folders: those would mean the candidate's tree."""
    return os.pathsep.join(dict.fromkeys(folder for folder in os.get_exec_path() if folder.startswith("/")))


def variables() -> dict[str, str]:
    """What version managers need to choose as they do for the caller, whose home a job does not have."""
    chosen = {name: os.environ[name] for name in _SELECTORS if name in os.environ}
    rustup = Path(os.environ.get("RUSTUP_HOME", Path.home() / ".rustup"))
    return {**chosen, "RUSTUP_HOME": str(rustup)} if os.access(rustup, os.X_OK) else chosen


def lend_user_packages(home: Path) -> None:
    """Let Python find, from a job's home, what `pip install --user` put in the caller's."""
    for packages in _user_packages():
        own = home / packages.relative_to(Path.home())
        own.mkdir(parents=True)
        (own / "caller.pth").write_bytes(os.fsencode(packages) + b"\n")


def fingerprint() -> list[object]:
    """Changes when a program or a package is installed, upgraded or removed."""
    facts: list[object] = [variables()]
    for folder in _program_folders():
        prefix = folder.parent
        packages = [found for pattern in _PACKAGE_FOLDERS for found in sorted(prefix.glob(pattern))]
        for path in (folder, prefix / "version", *packages):
            with suppress(OSError):
                facts.append((str(path), path.stat().st_mtime_ns))
    return facts


def needed(hidden: Sequence[Path]) -> set[Path]:
    """The files and folders to show, as programs name them. Inside `hidden` only whole toolchains count."""
    found = {Path(value) for value in variables().values() if value.startswith("/")} | set(_user_packages())
    pending, seen = _program_folders(), set()
    while pending:
        folder = pending.pop()
        if folder in seen or not os.access(folder, os.R_OK | os.X_OK) or not folder.is_dir():
            continue
        seen.add(folder)
        whole = folder.name in _PROGRAM_FOLDERS and _is_toolchain(folder.parent)
        if not whole and any(folder.resolve().is_relative_to(other) for other in hidden):
            continue
        found.update(_with_prefix(folder, hidden))
        pending += _base_interpreter(folder.parent)
        for target in _link_targets(folder):
            if target.parent.name in _PROGRAM_FOLDERS:
                pending.append(target.parent)
            elif not any(target.resolve().is_relative_to(other) for other in hidden):
                found.add(target)
    return {path for path in found if os.access(path, os.R_OK) and not _is_too_wide(path, hidden)}


def _program_folders() -> list[Path]:
    folders = [*search_path().split(os.pathsep), str(Path(sys.executable).parent), f"{sys.base_prefix}/bin"]
    paths = dict.fromkeys(Path(os.path.normpath(folder)) for folder in folders if folder)
    return [path for path in paths if os.access(path, os.X_OK)]


def _user_packages() -> list[Path]:
    return sorted(Path.home().glob(".local/lib/python*/site-packages")) if os.access(Path.home(), os.X_OK) else []


def _with_prefix(folder: Path, hidden: Sequence[Path]) -> list[Path]:
    prefix = folder.parent
    if folder.name not in _PROGRAM_FOLDERS or Path.home().resolve().is_relative_to(prefix.resolve()):
        return [folder]
    if _is_toolchain(prefix) and not _is_too_wide(prefix, hidden):
        return [prefix]
    return [folder, prefix / "pyvenv.cfg", *(prefix / part for part in _PARTS)]


def _is_toolchain(prefix: Path) -> bool:
    return any(os.path.lexists(prefix / marker) for marker in _MARKERS)


def _is_too_wide(path: Path, hidden: Sequence[Path]) -> bool:
    real, home = path.resolve(), Path.home().resolve()
    private = (home / ".local/share", home / ".local", home / ".config", *map(Path, ("/tmp", "/var", "/run", "/etc")))
    return home.is_relative_to(real) or real in private or real in hidden


def _base_interpreter(prefix: Path) -> list[Path]:
    """The folder of the Python that a venv was made from."""
    with suppress(OSError):
        for line in (prefix / "pyvenv.cfg").read_bytes().splitlines():
            name, _, value = os.fsdecode(line).partition("=")
            if name.strip() == "home" and value.strip().startswith("/"):
                return [Path(value.strip())]
    return []


def _link_targets(folder: Path) -> Iterator[Path]:
    """Each step of each link to a program. The system's own programs lead nowhere else."""
    if folder.resolve() in (Path("/usr/bin"), Path("/usr/sbin")):
        return
    for entry in os.scandir(folder):
        step = Path(entry.path)
        if entry.is_symlink() and os.access(step, os.X_OK) and step.is_file():
            for _ in range(_MOST_LINKS):
                if not step.is_symlink():
                    break
                step = Path(os.path.normpath(step.parent.resolve() / step.readlink()))
                yield step
