"""Files go in and out of a container as tar streams. The engine would read a bind mount as a path on its host."""

import io
import shlex
import tarfile
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from judge.sandbox import overlay
from judge.sandbox.compiled import BYTECODE_FOLDER, bytecode_prefix
from judge.sandbox.container.engine import Engine
from judge.sandbox.environment import HOME, OUT, ROOT, SHARED, TREE, USER, USER_ID
from judge.sandbox.protocol import File
from judge.sandbox.results import Outputs

PRELUDE = f"{ROOT}/prelude"
_ACCOUNTS = {"/etc/passwd": f"{USER}:x:{USER_ID}:{USER_ID}::{HOME}:/bin/sh\n", "/etc/group": f"{USER}:x:{USER_ID}:\n"}
_WORDS_IN_A_COMMAND = 200


class Upload:
    """The engine lets each entry replace what is there, unless both are folders."""

    def __init__(self, archive: tarfile.TarFile) -> None:
        self._archive = archive

    def add(self, path: str, file: File, owner: int = USER_ID) -> None:
        entry = tarfile.TarInfo(path.lstrip("/"))
        entry.uid = entry.gid = owner
        entry.mode, entry.mtime = overlay.permissions(file), (file.modified or time.time_ns()) // 10**9
        if file.mode == overlay.SYMLINK:
            entry.type, entry.linkname = tarfile.SYMTYPE, overlay.link_target(file)
        elif file.mode == overlay.SUBMODULE:
            entry.type = tarfile.DIRTYPE
        else:
            entry.size = len(file.content)
        self._archive.addfile(entry, io.BytesIO(file.content))

    def folder(self, path: str, owner: int = USER_ID) -> None:
        self.add(path, File(b"", overlay.SUBMODULE), owner)

    def files(self, root: str, files: Mapping[str, File]) -> None:
        """Every parent is written as a folder, so that no link is followed."""
        folders = {parent for path in files for parent in overlay.parents(path)}
        for path in sorted(folders):
            self.folder(f"{root}/{path}")
        for path, file in files.items():
            if path not in folders:
                self.add(f"{root}/{path}", file)

    def tree(self, tree: Path, shared: Path | None) -> None:
        self.folder(ROOT, owner=0)
        if shared:
            self._archive.add(shared, SHARED.lstrip("/"), filter=_read_only)
        self.folder(HOME)
        self._archive.add(tree, TREE.lstrip("/"), filter=_as_the_job_user)

    def job(self, files: Mapping[str, File | None]) -> None:
        removed, written = overlay.split(files)
        self.files(TREE, written)
        self.add(PRELUDE, File(_prelude(removed, written).encode(errors="surrogateescape")), owner=0)
        self.add(OUT, File(b""))  # being a file for a moment empties it
        self.folder(OUT)

    @property
    def size(self) -> int:
        return self._archive.offset


@contextmanager
def upload(engine: Engine, container: str) -> Iterator[Upload]:
    with tempfile.TemporaryFile() as spool:
        with tarfile.open(fileobj=spool, mode="w", format=tarfile.GNU_FORMAT) as archive:
            yield Upload(archive)
        spool.seek(0)
        engine.api.put_archive(container, "/", spool)


def accounts(engine: Engine, container: str) -> dict[str, File]:
    """The image's users and groups, with the job's first."""
    return {
        path: File(line.encode() + b"".join(download(engine, container, path).files.values()))
        for path, line in _ACCOUNTS.items()
    }


def download(engine: Engine, container: str, path: str) -> Outputs:
    """The regular files at or below `path`. Nothing is ever unpacked on this side."""
    outputs = Outputs()
    with engine.get(container, "archive", path=path) as response:
        if response.status_code == 404:
            return outputs
        response.raise_for_status()
        with tarfile.open(fileobj=response.raw, mode="r|") as archive:
            for entry in archive:
                name = entry.name.partition("/")[2]
                twin = outputs.files.get(entry.linkname.partition("/")[2]) if entry.islnk() else None
                if (name or not entry.isdir()) and not outputs.admit(len(twin) if twin else entry.size):
                    break
                if twin is not None:
                    outputs.files[name] = twin
                elif entry.isreg() and (file := archive.extractfile(entry)):
                    outputs.files[name] = file.read()
    return outputs


def _as_the_job_user(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = USER_ID
    entry.uname = entry.gname = ""
    return entry


def _read_only(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    entry.mode = 0o755 if entry.isdir() else 0o644
    return entry


def _prelude(removed: list[str], written: Mapping[str, File]) -> str:
    """What a tar stream cannot say: the files to remove, stale bytecode among them."""
    replaced = {*written, *(parent for path in written for parent in overlay.parents(path))}
    gone = [path for path in removed if path not in replaced and written.keys().isdisjoint(overlay.parents(path))]
    compiled = filter(None, map(bytecode_prefix, [*gone, *written]))
    folders = sorted({parent for path in gone for parent in overlay.parents(path)}, reverse=True)
    commands = {
        "rm -rf": [*map(shlex.quote, gone), *(f"{shlex.quote(prefix)}*" for prefix in compiled)],
        "rmdir": [shlex.quote(path) for folder in folders for path in (f"{folder}/{BYTECODE_FOLDER}", folder)],
    }
    return "".join(
        f"{command} -- {' '.join(words[start : start + _WORDS_IN_A_COMMAND])}\n"
        for command, words in commands.items()
        for start in range(0, len(words), _WORDS_IN_A_COMMAND)
    )
