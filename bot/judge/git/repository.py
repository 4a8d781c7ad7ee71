"""A bare repository that only the judge writes, so no hook, filter or setting of anyone else's ever applies."""

import base64
import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from judge.errors import InfrastructureError, InputError
from judge.model.contest import Blob
from judge.prose import code

MAX_FILE_BYTES = 2 * 1024 * 1024  # a larger file is run but not read
SUBMODULE = "160000"
ATTRIBUTES = "-text -ident -filter !working-tree-encoding"  # files are checked out as committed
_OLDEST_GIT = (2, 38)  # `merge-tree --write-tree`
_FETCH_SECONDS = 1800
_KEPT_VARIABLES = ("GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "GIT_EXEC_PATH")
_SETTINGS = {
    "gc.auto": "0",
    "maintenance.auto": "false",
    "core.bigFileThreshold": str(MAX_FILE_BYTES),
    "core.fsync": "none",
    "core.protectNTFS": "false",
    "core.protectHFS": str(sys.platform == "darwin"),
}


@dataclass(frozen=True)
class Entry:
    mode: str
    id: str


@dataclass(frozen=True)
class Merge:
    """The merged tree, or the paths in conflict; neither if the histories are unrelated."""

    tree: str = ""
    conflicts: tuple[str, ...] = ()


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith("GIT_") or name in _KEPT_VARIABLES}


def _call(
    arguments: Sequence[str | Path], env: Mapping[str, str], stdin: bytes = b"", timeout: float | None = None
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["git", *arguments], input=stdin, env=env, capture_output=True, timeout=timeout, check=False
        )
    except FileNotFoundError:
        raise InfrastructureError("git is not installed. Install git 2.38 or later.") from None
    except subprocess.TimeoutExpired:
        raise InfrastructureError(f"git did not finish in {timeout} s. Try again.") from None


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return code(done.stderr.decode(errors="replace"), 300)


def ask_checkout(checkout: Path, *arguments: str) -> str | None:
    """Ask the user's own repository a question that changes nothing. None if it says no."""
    done = _call(["-C", checkout, *arguments], _environment())
    return os.fsdecode(done.stdout).rstrip("\n") if done.returncode == 0 else None


class Repository:
    def __init__(self, folder: Path, checkout: Path | None = None, object_format: str = "sha1") -> None:
        self.folder = folder
        self.checkout = checkout
        self.object_format = object_format
        self.modules: dict[str, Repository] = {}  # those of the base's submodules, by path
        self.provided: set[str] = set()  # as a submodule: the commits that can be checked out
        self._entries: dict[str, dict[str, Entry]] = {}
        self._found: dict[tuple[str, str], frozenset[str]] = {}
        self._blobs: dict[Entry, Blob] = {}

    @classmethod
    def create(cls, folder: Path, checkout: Path | None = None, object_format: str = "sha1") -> Self:
        """A new, empty repository in `folder`, which leaving the `with` block removes."""
        repository = cls(folder.resolve(), checkout, object_format)
        version = re.search(rb"(\d+)\.(\d+)", _call(["version"], _environment()).stdout)
        if version and tuple(map(int, version.groups())) < _OLDEST_GIT:
            raise InfrastructureError(f"git {version[0].decode()} is too old. Install git 2.38 or later.")
        (folder / "info").mkdir(parents=True)
        repository.git("init", "-q", "--bare", "--template=", f"--object-format={object_format}")
        # This file outranks any in a tree, so no change can be hidden.
        (folder / "info/attributes").write_text(f"* {ATTRIBUTES} !diff !merge\n")
        return repository

    @classmethod
    def borrow(cls, folder: Path, checkout: Path) -> Self:
        """A new repository that reads the objects and refs of `checkout`, and writes nothing there."""
        done = _call(
            ["-C", checkout, "rev-parse", "--path-format=absolute", "--show-object-format", "--git-common-dir"],
            _environment(),
        )
        if done.returncode:
            raise InputError(
                f"{code(str(checkout))} is not a usable git repository: {_complaint(done)}. Name one with `--repo`."
            )
        object_format, _, common = os.fsdecode(done.stdout).rstrip("\n").partition("\n")
        repository = cls.create(folder, checkout, object_format)
        (folder / "objects/info/alternates").write_bytes(os.fsencode(f"{common}/objects\n"))
        if Path(common, "shallow").exists():
            shutil.copy(Path(common, "shallow"), folder)
        tags = ask_checkout(checkout, "show-ref", "--tags")
        (folder / "packed-refs").write_bytes(os.fsencode(f"{tags}\n" if tags else ""))
        return repository

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _run(
        self,
        arguments: Sequence[str | Path],
        stdin: bytes = b"",
        settings: Mapping[str, str] | None = None,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> subprocess.CompletedProcess[bytes]:
        # Settings travel in the environment: a token among them is then in no file and no process list.
        config = _SETTINGS | dict(settings or {})
        variables = _environment() | {
            "GIT_DIR": str(self.folder),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_LITERAL_PATHSPECS": "1",
            "GIT_CONFIG_COUNT": str(len(config)),
        }
        for index, (name, value) in enumerate(config.items()):
            variables |= {f"GIT_CONFIG_KEY_{index}": name, f"GIT_CONFIG_VALUE_{index}": value}
        return _call(arguments, variables | dict(env or {}), stdin, timeout)

    def git(self, *arguments: str | Path, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        done = self._run(arguments, stdin, env=env)
        if done.returncode:
            raise InfrastructureError(
                f"`git {arguments[0]}` failed: {_complaint(done)}. A partial clone needs `git fetch --refetch` first."
            )
        return done.stdout

    def fetch(self, url: str, refspecs: Sequence[str], token: str | None = None, *, tags: bool = False) -> None:
        """With `tags`, those that lead into what was fetched come too."""
        credentials = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        settings = {f"http.{url}.extraHeader": f"Authorization: Basic {credentials}"} if token else {}
        arguments = [
            "fetch",
            "-q",
            "--force",
            *(() if tags else ["--no-tags"]),
            "--no-recurse-submodules",
            "--stdin",
            "--",
            url,
        ]
        done = self._run(arguments, os.fsencode("\n".join(refspecs)), settings, timeout=_FETCH_SECONDS)
        if done.returncode:
            raise InfrastructureError(
                f"Could not fetch from {code(url)}: {_complaint(done)}. The token needs `contents: read`."
            )

    def resolve(self, ref: str) -> str | None:
        """The commit that `ref` names, if any."""
        if "\0" in ref:
            return None
        arguments = ("rev-parse", "-q", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        if self.checkout:
            return ask_checkout(self.checkout, *arguments)
        return self._run(arguments).stdout.decode().strip() or None

    def tags(self) -> dict[str, str]:
        """Each tag's object by ref, and under `REF^{}` what an annotated one leads to."""
        rows = os.fsdecode(self._run(["show-ref", "--tags", "--dereference"]).stdout).split("\n")
        return {ref: target for target, _, ref in (row.partition(" ") for row in rows if row)}

    def module(self, path: str, entry: Entry | None) -> "Repository | None":
        """The submodule at `path`, if it can be provided at the commit that `entry` names."""
        module = self.modules.get(path)
        return module if module and entry and entry.mode == SUBMODULE and entry.id in module.provided else None

    def store(self, blob: Blob) -> Entry:
        """A file's entry. One that the judge wrote itself is added to the repository first."""
        stored = hashlib.new(self.object_format, b"blob %d\0" % len(blob.content) + blob.content).hexdigest()
        if blob.mode == SUBMODULE or len(blob.content) < blob.size or blob.id == stored:
            return Entry(blob.mode, blob.id)
        self.git("hash-object", "-w", "--stdin", stdin=blob.content)
        return Entry(blob.mode, stored)

    def tree_of(self, commit: str) -> str:
        return self.git("rev-parse", f"{commit}^{{tree}}").decode().strip()

    def merge(self, base: str, head: str) -> Merge:
        done = self._run(["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", base, head])
        tree, *paths = os.fsdecode(done.stdout).split("\0")
        if done.returncode == 0:
            return Merge(tree)
        return Merge(conflicts=tuple(filter(None, paths)) or (("",) if tree else ()))

    def entries(self, tree: str) -> Mapping[str, Entry]:
        """Every file of a tree or commit, by path."""
        if tree not in self._entries:
            rows = (row.partition("\t") for row in os.fsdecode(self.git("ls-tree", "-rz", tree)).split("\0") if row)
            self._entries[tree] = {path: Entry(about[:6], about.rpartition(" ")[2]) for about, _, path in rows}
        return self._entries[tree]

    def sizes(self, entries: Iterable[Entry]) -> dict[Entry, int]:
        files = [entry for entry in entries if entry.mode != SUBMODULE]
        request = "".join(f"{entry.id}\n" for entry in files).encode()
        lines = self.git("cat-file", "--batch-check=%(objectsize)", stdin=request).splitlines() if files else []
        if not all(map(bytes.isdigit, lines)):
            raise InputError("The repository lacks some files' content, as a partial clone does. Use a full clone.")
        return dict(zip(files, map(int, lines), strict=True))

    def contents(self, ids: Sequence[str]) -> dict[str, bytes]:
        output = self.git("cat-file", "--batch=%(objectsize)", stdin="\n".join(ids).encode()) if ids else b""
        result, position = {}, 0
        for blob_id in ids:
            start = output.index(b"\n", position) + 1
            end = start + int(output[position:start])
            result[blob_id], position = output[start:end], end + 1
        return result

    def blobs(self, entries: Iterable[Entry]) -> dict[Entry, Blob]:
        """The files, each read once however many candidates share it."""
        wanted = set(entries)
        unread = wanted - self._blobs.keys()
        sizes = self.sizes(unread)
        contents = self.contents([entry.id for entry, size in sizes.items() if size <= MAX_FILE_BYTES])
        for entry in unread:
            self._blobs[entry] = Blob(entry.id, entry.mode, contents.get(entry.id, b""), sizes.get(entry, 0))
        return {entry: self._blobs[entry] for entry in wanted}

    def read(self, tree: str, path: str) -> Blob | None:
        entry = self.entries(tree).get(path)
        return self.blobs([entry])[entry] if entry else None

    def search(self, tree: str, pattern: str) -> frozenset[str]:
        """The text files with a line that matches an extended regular expression."""
        if (tree, pattern) not in self._found:
            found = os.fsdecode(self._run(["grep", "-lzIE", "-e", pattern, tree]).stdout).split("\0")
            self._found[tree, pattern] = frozenset(path.removeprefix(f"{tree}:") for path in found if path)
        return self._found[tree, pattern]

    def past_versions(self, commit: str, paths: Sequence[str], depth: int = 200) -> frozenset[str]:
        """The ids that these files had before each of their last changes."""
        log = self.git("log", f"-{depth}", "--format=", "--raw", "--no-abbrev", "--no-renames", commit, "--", *paths)
        return frozenset(match.decode() for match in re.findall(rb"^:\d+ \d+ (\w+) ", log, re.MULTILINE))
