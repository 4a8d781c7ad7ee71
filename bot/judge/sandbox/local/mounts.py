"""The allow-list of what bubblewrap shows of this machine, all of it read-only."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from judge.sandbox.local import toolchains

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu")
_ETC = (
    *("alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "localtime", "timezone", "os-release"),
    *("debian_version", "mime.types", "protocols", "services", "fonts", "terminfo", "locale.alias"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies"),
    *("pki/ca-trust", "pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf"),
    *("python3*", "java*", "maven/m2.conf", "maven/logging", "perl", "php", "R"),
)
# Where a toolchain keeps the addresses of private registries, which may hold passwords.
_PACKAGE_SETTINGS = ("pip.conf", ".condarc", "etc/npmrc", "etc/pip.conf")


class View:
    """The system and the toolchains, with whatever is hidden inside them covered."""

    def __init__(self, hidden: Sequence[Path]) -> None:
        hidden = [path.resolve() for path in hidden]
        named = [path for path in {*map(Path, _SYSTEM), *toolchains.needed(hidden)} if os.access(path, os.F_OK)]
        self._shown = {path.resolve() for path in named}
        self._covered = {*hidden, Path.home().resolve(), Path(tempfile.gettempdir()).resolve()}
        self._rest = [
            *_links(named, self._shown),
            *_blanked(prefix / name for prefix in (*self._shown, Path("/usr/local")) for name in _PACKAGE_SETTINGS),
            *files(path for pattern in _ETC for path in Path("/etc").glob(pattern)),
        ]

    def arguments(self) -> list[str]:
        """Made for each job, since a hidden folder such as the cache may only appear later."""
        covered = {path for path in self._covered if os.access(path, os.F_OK) and path.is_dir()}
        mounts, seals = [], []
        visible: dict[Path, bool] = {}
        for path in sorted(self._shown | covered):
            seen = next((visible[parent] for parent in path.parents if parent in visible), False)
            visible[path] = path not in covered
            if visible[path] and not seen:
                mounts += ["--ro-bind", str(path), str(path)]
            elif seen and not visible[path]:
                mounts += ["--tmpfs", str(path)]
                seals += ["--remount-ro", str(path)]
        return [*mounts, *self._rest, *seals]


def _links(named: list[Path], shown: set[Path]) -> list[str]:
    """Folders are shown at their real paths. These links give them the names that programs use."""
    links: list[Path] = []
    for path in sorted(named):
        if path not in shown and not any(parent in shown or parent in links for parent in path.parents):
            links.append(path)
    return [word for path in links for word in ("--symlink", str(path.resolve()), str(path))]


def _blanked(paths: Iterable[Path]) -> list[str]:
    present = sorted({path for path in paths if os.access(path, os.F_OK) and not path.is_symlink()})
    # Under `--ro-bind` a device cannot be opened, and Yarn stops at a settings file that it cannot read.
    return [word for path in present for word in ("--dev-bind", os.devnull, str(path))]


def files(paths: Iterable[Path]) -> list[str]:
    return [word for path in paths if os.access(path, os.R_OK) for word in ("--ro-bind", str(path), str(path))]
