"""The allow-list of what bubblewrap shows of this machine, all of it read-only."""

import os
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


def read_only(hidden: Sequence[Path]) -> list[str]:
    """Arguments that show the system and the toolchains, and cover what is hidden inside them."""
    hidden = [path.resolve() for path in hidden]
    wanted = {*map(Path, _SYSTEM), *toolchains.needed(hidden)}
    named = [path for path in wanted if os.access(path, os.F_OK)]
    shown = {path.resolve() for path in named}
    covered = {path for path in (*hidden, Path.home().resolve()) if path.is_dir()}
    arguments: list[str] = []
    visible: dict[Path, bool] = {}
    for path in sorted(shown | covered):
        seen = next((visible[parent] for parent in path.parents if parent in visible), False)
        visible[path] = path not in covered
        if visible[path] != seen:
            arguments += ["--ro-bind", str(path), str(path)] if visible[path] else ["--tmpfs", str(path)]
    links: list[Path] = []
    for path in sorted(named):
        if path not in shown and not any(parent in shown or parent in links for parent in path.parents):
            links.append(path)
            arguments += ["--symlink", str(path.resolve()), str(path)]
    for file in sorted(prefix / name for prefix in {*shown, Path("/usr/local")} for name in _PACKAGE_SETTINGS):
        if os.access(file, os.F_OK) and not file.is_symlink():
            arguments += ["--ro-bind", os.devnull, str(file)]
    return arguments + files(path for pattern in _ETC for path in Path("/etc").glob(pattern))


def files(paths: Iterable[Path]) -> list[str]:
    return [word for path in paths if os.access(path, os.R_OK) for word in ("--ro-bind", str(path), str(path))]
