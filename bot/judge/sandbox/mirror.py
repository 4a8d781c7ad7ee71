"""Keeps working copies equal to a pristine folder, at the cost of one `lstat` for each file.

No job can set a file's inode number or change time, so a file that has kept both is untouched.
This runs as a program of its own and imports little: in a thread, each of its many system calls
would queue for the interpreter's lock behind the judge's analysers.
"""

# ruff: noqa: PTH101, PTH102, PTH103, PTH104, PTH105, PTH106, PTH108, PTH110, PTH115, PTH116, PTH123, PTH211

import marshal
import os
import stat
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
if TYPE_CHECKING or __package__:
    from judge.sandbox import compiled
else:  # as a program, it has only its own folder to import from
    import compiled

Stamp = int  # inode and change time in one number
Index = dict[str, dict[str, int]]  # folder -> name -> mode; paths start with "/", and the root is ""

BLOCK = 4096
LONGEST_PATH = 3000


def remove(path: str) -> None:
    """Remove anything, whatever its permissions. Folders are moved up first, so that depth is no obstacle."""
    if not os.path.lexists(path):
        return
    if not stat.S_ISDIR(os.lstat(path).st_mode):
        os.unlink(path)
        return
    os.chmod(path, 0o700)
    folders = [path]
    while folders:
        folder = folders.pop()
        for entry in list(os.scandir(folder)):
            if entry.is_dir(follow_symlinks=False):
                os.chmod(entry.path, 0o700)
                folders.append(f"{path}/{os.urandom(12).hex()}")
                os.rename(entry.path, folders[-1])
            else:
                os.unlink(entry.path)
        if folder != path:
            os.rmdir(folder)
    os.rmdir(path)


def survey(root: str) -> tuple[dict[str, Stamp], int]:
    """Index a folder that nothing runs in. Returns the stamps of its files, and the size of a copy."""
    index: Index = {}
    stamps = {}
    size = 0
    folders = [""]
    while folders:
        folder = folders.pop()
        index[folder] = {}
        for entry in list(os.scandir(root + folder)):
            path, status = f"{folder}/{entry.name}", entry.stat(follow_symlinks=False)
            kind = stat.S_IFMT(status.st_mode)
            if kind not in (stat.S_IFDIR, stat.S_IFREG, stat.S_IFLNK) or len(os.fsencode(path)) > LONGEST_PATH:
                continue
            needed = 0o700 if kind == stat.S_IFDIR else 0o400
            if kind != stat.S_IFLNK and status.st_mode & needed != needed:
                os.chmod(entry.path, status.st_mode & 0o777 | needed)
            index[folder][entry.name] = kind | status.st_mode & 0o777 | needed
            size += _blocks(status.st_size)
            if kind == stat.S_IFDIR:
                folders.append(path)
            else:
                stamps[path] = _stamp(status)
    _save(f"{root}.index", index)
    return stamps, size


def restore(pristine: str, copy: str) -> None:
    """Make `copy` hold what `pristine` holds and nothing else. It starts as an empty folder."""
    index: Index = _load(f"{pristine}.index")
    stamps: dict[str, Stamp] = _load(f"{copy}.stamps")
    grown = len(stamps) != 1 + sum(map(len, index.values()))
    suspect = set(index) if grown else _touched_folders(copy, stamps)
    if not suspect:
        return
    for folder, wanted in index.items():  # parents come first, so that no path leads through a link
        if folder not in suspect:
            continue
        missing = _clear(copy, folder, wanted, stamps)
        for name, mode in missing.items():
            path = f"{folder}/{name}"
            _copy(pristine + path, copy + path, mode)
            stamps[path] = _stamp(os.lstat(copy + path))
            suspect.add(path)
        original = os.lstat(pristine + folder)
        os.utime(copy + folder, ns=(original.st_atime_ns, original.st_mtime_ns))
        stamps[folder] = _stamp(os.lstat(copy + folder))
    with open(os.open(f"{copy}.stamps", os.O_WRONLY | os.O_CREAT), "wb") as file:  # truncating would force a flush
        file.write(marshal.dumps(stamps))
    _await_tick(f"{copy}.stamps")


def _touched_folders(copy: str, stamps: dict[str, Stamp]) -> set[str]:
    """Each path that has changed, and its folder. A new name changes the folder that holds it."""
    touched = set()
    root = os.open(copy, os.O_RDONLY)
    for path, stamp in stamps.items():
        try:
            same = _stamp(os.lstat(path[1:] or ".", dir_fd=root)) == stamp
        except OSError:
            same = False
        if not same:
            touched |= {path, path.rpartition("/")[0]}
    os.close(root)
    return touched


def _clear(copy: str, folder: str, wanted: dict[str, int], stamps: dict[str, Stamp]) -> dict[str, int]:
    """Remove from one folder what was changed or added. Returns what it then lacks."""
    missing = dict(wanted)
    for entry in list(os.scandir(copy + folder)):
        status = entry.stat(follow_symlinks=False)
        if stamps.get(f"{folder}/{entry.name}") == _stamp(status):
            del missing[entry.name]
        elif stat.S_ISDIR(wanted.get(entry.name, 0)) and stat.S_ISDIR(status.st_mode):
            _reset_folder(entry.path, missing.pop(entry.name))
        else:
            remove(entry.path)
    return missing


def keep_caches(pristine: str, copy: str) -> int:
    """Add to `pristine` what compilers cached in `copy` about untouched sources. Returns the size added."""
    index: Index = _load(f"{pristine}.index")
    stamps: dict[str, Stamp] = _load(f"{copy}.stamps")
    size = 0
    folders = [""]
    while folders:
        folder = folders.pop()
        if not os.access(copy + folder, os.R_OK | os.X_OK) or len(os.fsencode(folder)) > LONGEST_PATH:
            continue
        for entry in os.scandir(copy + folder):
            path = f"{folder}/{entry.name}"
            if entry.is_dir(follow_symlinks=False):
                folders.append(path)
            elif path not in stamps and _is_cache(copy, path, stamps) and entry.is_file(follow_symlinks=False):
                size += _adopt(pristine, copy, path, index)
    if size:
        _save(f"{pristine}.index", index)
    return size


def measure(root: str) -> tuple[int, bool]:
    """The size of a folder that a job is writing to, and whether all of it could be seen."""
    sizes = {}
    complete = True
    folders = [root]
    while folders:
        try:
            for entry in os.scandir(folders.pop()):
                try:
                    status = entry.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
                sizes[status.st_ino] = _blocks(status.st_blocks * 512)
                if stat.S_ISDIR(status.st_mode):
                    folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            complete = False
    return sum(sizes.values()), complete


def _is_cache(copy: str, path: str, stamps: dict[str, Stamp]) -> bool:
    sources = compiled.cached_from(path)
    return sources is not None and all(
        os.path.lexists(copy + source) and stamps.get(source) == _stamp(os.lstat(copy + source)) for source in sources
    )


def _adopt(pristine: str, copy: str, path: str, index: Index) -> int:
    """Only ever adds, since other copies may be restored from `pristine` meanwhile."""
    if not os.access(copy + path, os.R_OK):
        return 0
    folder = ""
    *parents, name = path[1:].split("/")
    for parent in parents:
        if not stat.S_ISDIR(index[folder].setdefault(parent, stat.S_IFDIR | 0o755)):
            return 0
        folder += f"/{parent}"
        if folder not in index:
            os.makedirs(pristine + folder, exist_ok=True)
            index[folder] = {}
    if name in index[folder]:
        return 0
    index[folder][name] = stat.S_IFREG | os.lstat(copy + path).st_mode & 0o777
    os.rename(copy + path, pristine + path)
    return _blocks(os.lstat(pristine + path).st_size)


def _copy(source: str, target: str, mode: int) -> None:
    if stat.S_ISLNK(mode):
        os.symlink(os.readlink(source), target)
        original = os.lstat(source)
        os.utime(target, ns=(original.st_atime_ns, original.st_mtime_ns), follow_symlinks=False)
    elif stat.S_ISDIR(mode):
        os.mkdir(target)
        os.chmod(target, stat.S_IMODE(mode))
    else:
        with open(source, "rb", buffering=0) as reader, open(target, "xb", buffering=BLOCK) as writer:
            original = os.fstat(reader.fileno())
            while chunk := reader.read(min(original.st_size, 1 << 20)):
                writer.write(chunk)
            writer.flush()
            os.fchmod(writer.fileno(), stat.S_IMODE(mode))
            # Bytecode, git and build tools recognise a source by this time.
            os.utime(writer.fileno(), ns=(original.st_atime_ns, original.st_mtime_ns))


def _reset_folder(path: str, mode: int) -> None:
    os.chmod(path, stat.S_IMODE(mode))
    if sys.platform == "linux":
        for name in os.listxattr(path):
            if name.startswith(("user.", "system.posix_acl")):
                os.removexattr(path, name)


def _await_tick(path: str) -> None:
    """File times are coarse: wait until a change would get a later one than any just recorded."""
    recorded = os.stat(path).st_ctime_ns
    os.utime(path)
    while os.stat(path).st_ctime_ns == recorded:
        time.sleep(0.001)
        os.utime(path)


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_ino << 64 | status.st_ctime_ns


def _blocks(size: int) -> int:
    return max(1, -(-size // BLOCK)) * BLOCK


def _load(path: str) -> "dict[str, Any]":
    if not os.path.exists(path):
        return {}
    with open(path, "rb") as file:
        content: dict[str, Any] = marshal.loads(file.read())
    return content


def _save(path: str, index: Index) -> None:
    with open(f"{path}.new", "wb") as file:
        file.write(marshal.dumps(index))
    os.replace(f"{path}.new", path)


def main() -> None:
    """Call the function named on the command line, and print its result."""
    try:
        sys.stdout.buffer.write(marshal.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
    except OSError as error:
        sys.exit(error.strerror)
