"""A bare repository that only the judge writes, so no hook, filter or setting of anyone else's ever applies."""

import base64
import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from judge.errors import InfrastructureError, InputError
from judge.git.program import ask_checkout, call, complaint, environment
from judge.git.reader import Reader
from judge.git.remotes import Remote
from judge.prose import code
from judge.types.contest import Blob

MAX_FILE_BYTES = 2 * 1024 * 1024  # a larger file is run but not read
SUBMODULE = "160000"
ATTRIBUTES = "-text -ident -filter !working-tree-encoding"  # files are checked out as committed
_OLDEST_GIT = (2, 38)  # `merge-tree --write-tree`
_FETCH_SECONDS = 1800
_UNATTENDED = {
    "core.sshCommand": "ssh -o BatchMode=yes -o ConnectTimeout=20",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "60",
}
# The system's own words end a line. A server's disk is not ours.
_NO_SPACE = re.compile(rb"(?m)^(?!remote:).*(No space left on device|Out of diskspace|Disk quota exceeded)\)?$")
_PARTIAL = (
    "The repository is a partial clone (made with `--filter`), and lacks files that are needed. "
    "Run `git fetch --refetch --no-filter` in it, or use a full clone."
)
_SETTINGS = {
    "gc.auto": "0",
    "maintenance.auto": "false",
    "core.bigFileThreshold": str(MAX_FILE_BYTES),
    "core.fsync": "none",
    "core.protectNTFS": "false",
    "core.protectHFS": str(sys.platform == "darwin"),
}


@dataclass(frozen=True)
class TreeEntry:
    mode: str
    id: str


@dataclass(frozen=True)
class Conflict:
    """A file where the branch began, on the base, and on the branch. None where it does not exist."""

    path: str
    old: TreeEntry | None
    base: TreeEntry | None
    own: TreeEntry | None


@dataclass(frozen=True)
class Merge:
    """The merged tree, or one that is marked with its conflicts; neither if the histories are unrelated."""

    tree: str = ""
    marked: str = ""
    conflicts: tuple[Conflict, ...] = ()


class Repository:
    def __init__(self, folder: Path, checkout: Path | None = None, object_format: str = "sha1") -> None:
        self.folder = folder
        self.checkout = checkout
        self.object_format = object_format
        self.remote: Remote | None = None  # where it came from
        self.lender: Path | None = None  # the user's git folder whose objects it reads
        self.modules: dict[str, Repository] = {}  # those of the base's submodules, by path
        self.provided: set[str] = set()  # as a submodule: the commits that can be checked out
        self._entries: dict[str, dict[str, TreeEntry]] = {}
        self._found: dict[tuple[str, str], frozenset[str]] = {}
        self._blobs: dict[TreeEntry, Blob] = {}
        self._reader: Reader | None = None

    @classmethod
    def create(cls, folder: Path, checkout: Path | None = None, object_format: str = "sha1") -> Self:
        """A new, empty repository in `folder`, which leaving the `with` block removes."""
        repository = cls(folder.resolve(), checkout, object_format)
        version = re.search(rb"(\d+)\.(\d+)", call(["version"], environment()).stdout)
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
        done = call(
            ["-C", checkout, "rev-parse", "--path-format=absolute", "--show-object-format", "--git-common-dir"],
            environment(),
        )
        if done.returncode:
            raise InputError(
                f"{code(str(checkout))} is not a usable git repository: {complaint(done)}. Name one with `--repo`."
            )
        object_format, _, common = os.fsdecode(done.stdout).rstrip("\n").partition("\n")
        checkout = Path(ask_checkout(checkout, "rev-parse", "--show-toplevel") or checkout)
        repository = cls.create(folder, checkout, object_format)
        if not repository.borrow_from(Path(common)):
            raise InputError(f"{code(common)} is not a usable git folder. Name another repository with `--repo`.")
        origin = ask_checkout(checkout, "config", "remote.origin.url") or "."
        repository.remote = Remote(origin if ":" in origin else os.path.normpath(checkout / origin))
        return repository

    def borrow_from(self, git_folder: Path) -> bool:
        """Read the objects and tags of a git folder of the user's, if it is one."""
        # A submodule's own work tree may be gone, and git would look for it.
        there = (f"--git-dir={git_folder}", f"--work-tree={self.folder}")
        common = ask_checkout(self.folder, *there, "rev-parse", "--path-format=absolute", "--git-common-dir")
        if not common:
            return False
        self.lender = Path(common)
        (self.folder / "objects/info/alternates").write_bytes(os.fsencode(f"{common}/objects\n"))
        if (self.lender / "shallow").exists():
            shutil.copy(self.lender / "shallow", self.folder)
        tags = ask_checkout(self.folder, *there, "show-ref", "--tags")
        (self.folder / "packed-refs").write_bytes(os.fsencode(f"{tags}\n" if tags else ""))
        return True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._reader:
            self._reader.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _run(
        self,
        arguments: Sequence[str | Path],
        stdin: bytes = b"",
        settings: Mapping[str, str] | None = None,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> subprocess.CompletedProcess[bytes]:
        return call(arguments, self._variables(settings or {}) | dict(env or {}), stdin, timeout)

    def _variables(self, settings: Mapping[str, str]) -> dict[str, str]:
        # Settings travel in the environment: a token among them is then in no file and no process list.
        config = _SETTINGS | dict(settings)
        variables = environment() | {
            "GIT_DIR": str(self.folder),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_TERMINAL_PROMPT": "0",
            "LC_ALL": "C",
            "GIT_LITERAL_PATHSPECS": "1",
            "GIT_CONFIG_COUNT": str(len(config)),
        }
        for index, (name, value) in enumerate(config.items()):
            variables |= {f"GIT_CONFIG_KEY_{index}": name, f"GIT_CONFIG_VALUE_{index}": value}
        return variables

    def git(self, *arguments: str | Path, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        done = self._run(arguments, stdin, env=env)
        if done.returncode:
            raise self._failure(done)
        return done.stdout

    def ask(self, *arguments: str) -> bytes | None:
        """None if git says no."""
        done = self._run(arguments)
        return None if done.returncode else done.stdout

    def _failure(self, done: subprocess.CompletedProcess[bytes]) -> InfrastructureError:
        return self._full_disk(done) or self._lack(f"git failed: {complaint(done)}.")

    def _full_disk(self, done: subprocess.CompletedProcess[bytes]) -> InfrastructureError | None:
        if _NO_SPACE.search(done.stderr) or shutil.disk_usage(self.folder).free < MAX_FILE_BYTES:
            return InfrastructureError("The disk of the temporary folder is full. Free some space, or set `TMPDIR`.")
        return None

    @property
    def _is_partial(self) -> bool:
        return bool(self.lender and any(self.lender.glob("objects/pack/*.promisor")))

    def _lack(
        self, otherwise: str = "The repository lacks some files' content. Check it with `git fsck`."
    ) -> InfrastructureError:
        return InfrastructureError(_PARTIAL if self._is_partial else otherwise)

    def _fetch(
        self, remote: Remote, refspecs: Sequence[str], options: Sequence[str], settings: Mapping[str, str]
    ) -> subprocess.CompletedProcess[bytes]:
        credentials = base64.b64encode(f"x-access-token:{remote.token}".encode()).decode()
        header = {"http.extraHeader": f"Authorization: Basic {credentials}"} if remote.token else {}
        arguments = ["fetch", "-q", "--force", "--no-recurse-submodules", "--stdin", *options, "--", remote.url]
        done = self._run(arguments, os.fsencode("\n".join(refspecs)), {**settings, **header}, timeout=_FETCH_SECONDS)
        if done.returncode and (full := self._full_disk(done)):
            raise full
        return done

    def fetch(self, url: str, refspecs: Sequence[str], token: str | None = None, *, tags: bool = False) -> None:
        """With `tags`, those that lead into what was fetched come too."""
        self.remote = Remote(url, token)
        done = self._fetch(self.remote, refspecs, [] if tags else ["--no-tags"], {})
        if done.returncode:
            raise InfrastructureError(
                f"Could not fetch from {code(url)}: {complaint(done)}. The token needs `contents: read`."
            )

    def fetch_commit(self, commit: str, *, own_machine: bool) -> bool:
        """Try to fetch a submodule's commit. Only the user's own checkout may name a folder or use their SSH key."""
        if not self.remote:
            return False
        allowed = ("https", "http", "git", *(("ssh", "file") if own_machine else ()))
        settings = _UNATTENDED | {"protocol.allow": "never"} | {f"protocol.{name}.allow": "always" for name in allowed}
        # Git would carry the token on to wherever a redirect leads.
        for remote in dict.fromkeys([self.remote, Remote(self.remote.url)]):
            settings["http.followRedirects"] = "false" if remote.token else "initial"
            # Not every server gives a commit by its id.
            for refspecs in (
                [f"{commit}:refs/wanted/{commit}"],
                ["refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*"],
            ):
                done = self._fetch(remote, refspecs, [], settings)
                if done.returncode == 0 and self.holds(commit):
                    return True
                if b"unable to access" in done.stderr:
                    break
        return False

    def holds(self, commit: str, *options: str) -> bool:
        """Whether the commit is here with all its files."""
        return self.ask("rev-list", "--quiet", "--objects", "--no-walk", *options, f"{commit}^{{commit}}") is not None

    def resolve(self, ref: str) -> str | None:
        """The commit that `ref` names, if any. A branch comes before a tag of its name, as in `git switch`."""
        if "\0" in ref:
            return None
        name = re.split(r"[~^:]|@\{", ref)[0]
        is_plain = name != "HEAD" and not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", name)
        places = ("refs/heads/", "refs/remotes/") if is_plain else ()
        place = next((each for each in places if self._ask_refs("show-ref", "--verify", each + name)), "")
        return self._ask_refs("rev-parse", "-q", "--verify", "--end-of-options", f"{place}{ref}^{{commit}}")

    def _ask_refs(self, *arguments: str) -> str | None:
        if self.checkout:
            return ask_checkout(self.checkout, *arguments)
        return os.fsdecode(self.ask(*arguments) or b"").strip() or None

    def tags(self) -> dict[str, str]:
        """Each tag's object by ref, and under `REF^{}` what an annotated one leads to."""
        rows = os.fsdecode(self.ask("show-ref", "--tags", "--dereference") or b"").split("\n")
        return {ref: target for target, _, ref in (row.partition(" ") for row in rows if row)}

    def module(self, path: str, entry: TreeEntry | None) -> "Repository | None":
        """The submodule at `path`, if it can be provided at the commit that `entry` names."""
        module = self.modules.get(path)
        return module if module and entry and entry.mode == SUBMODULE and entry.id in module.provided else None

    def store(self, blob: Blob) -> TreeEntry:
        """A file's entry. One that the judge wrote itself is added to the repository first."""
        stored = hashlib.new(self.object_format, b"blob %d\0" % len(blob.content) + blob.content).hexdigest()
        if blob.mode == SUBMODULE or len(blob.content) < blob.size or blob.id == stored:
            return TreeEntry(blob.mode, blob.id)
        self.git("hash-object", "-w", "--stdin", stdin=blob.content)
        return TreeEntry(blob.mode, stored)

    def tree_of(self, commit: str) -> str:
        return self.git("rev-parse", f"{commit}^{{tree}}").decode().strip()

    def merge(self, base: str, head: str) -> Merge:
        if self._is_partial:
            # Git takes a tree that is absent for an empty one.
            ancestors = (self.ask("merge-base", "--all", base, head) or b"").decode().split()
            if not all(self.holds(commit, "--filter=blob:none") for commit in (base, head, *ancestors)):
                raise self._lack()
        done = self._run(["merge-tree", "--write-tree", "-z", "--no-messages", base, head])
        tree, *rows = os.fsdecode(done.stdout).split("\0")
        if done.returncode == 0:
            return Merge(tree)
        if not tree and self.ask("merge-base", base, head):
            raise self._full_disk(done) or (
                self._lack() if self._is_partial else InputError(f"Cannot be merged: {complaint(done)}")
            )
        stages: dict[str, dict[str, TreeEntry]] = {}
        for row in filter(None, rows):
            about, _, path = row.partition("\t")
            mode, blob_id, stage = about.split()
            stages.setdefault(path, {})[stage] = TreeEntry(mode, blob_id)
        conflicts = (Conflict(path, each.get("1"), each.get("2"), each.get("3")) for path, each in stages.items())
        return Merge(marked=tree, conflicts=tuple(conflicts))

    def entries(self, tree: str) -> Mapping[str, TreeEntry]:
        """Every file of a tree or commit, by path."""
        if tree not in self._entries:
            rows = (row.partition("\t") for row in os.fsdecode(self.git("ls-tree", "-rz", tree)).split("\0") if row)
            self._entries[tree] = {path: TreeEntry(about[:6], about.rpartition(" ")[2]) for about, _, path in rows}
        return self._entries[tree]

    def sizes(self, entries: Iterable[TreeEntry]) -> dict[TreeEntry, int]:
        files = [entry for entry in entries if entry.mode != SUBMODULE]
        request = "".join(f"{entry.id}\n" for entry in files).encode()
        lines = (
            self.git("cat-file", "--buffer", "--batch-check=%(objectsize)", stdin=request).splitlines() if files else []
        )
        if not all(map(bytes.isdigit, lines)):
            raise self._lack()
        return dict(zip(files, map(int, lines), strict=True))

    def contents(self, ids: Sequence[str]) -> dict[str, bytes]:
        output = (
            self.git("cat-file", "--buffer", "--batch=%(objectsize)", stdin="\n".join(ids).encode()) if ids else b""
        )
        result, position = {}, 0
        for blob_id in ids:
            start = output.index(b"\n", position) + 1
            end = start + int(output[position:start])
            result[blob_id], position = output[start:end], end + 1
        return result

    def blobs(self, entries: Iterable[TreeEntry]) -> dict[TreeEntry, Blob]:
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
        if entry and entry not in self._blobs and entry.mode != SUBMODULE:
            reader = self._reader = self._reader or Reader(self._variables({}))
            if (content := reader.read(entry.id, MAX_FILE_BYTES)) is not None:
                self._blobs[entry] = Blob(entry.id, entry.mode, content, len(content))
        return self.blobs([entry])[entry] if entry else None

    def search(self, tree: str, pattern: str) -> frozenset[str]:
        """The text files with a line that matches an extended regular expression."""
        if (tree, pattern) not in self._found:
            found = os.fsdecode(self._run(["grep", "-lzIE", "-e", pattern, tree]).stdout).split("\0")
            self._found[tree, pattern] = frozenset(path.removeprefix(f"{tree}:") for path in found if path)
        return self._found[tree, pattern]

    def lines(self, tree: str, words: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Each line of a text file that holds one of the words, with the file's path."""
        found = os.fsdecode(self._run(["grep", "-zIF", *(f"-e{word}" for word in words), tree]).stdout)
        return ((row[1].removeprefix(f"{tree}:"), row[2]) for row in re.finditer(r"([^\0]*)\0(.*)\n", found))

    def past_versions(self, commit: str, paths: Sequence[str], depth: int = 200) -> frozenset[str]:
        """The ids that these files had before each of their last changes."""
        log = self.git("log", f"-{depth}", "--format=", "--raw", "--no-abbrev", "--no-renames", commit, "--", *paths)
        return frozenset(match.decode() for match in re.findall(rb"^:\d+ \d+ (\w+) ", log, re.MULTILINE))
