"""Where other people's code runs: a container, bubblewrap or a plain process, behind one protocol."""

from collections.abc import Sequence
from pathlib import Path

from judge.errors import InfrastructureError, InputError
from judge.sandbox.protocol import Sandbox
from judge.settings.sandbox import SandboxSettings


def open_sandbox(
    settings: SandboxSettings, *, trusted: bool, prefer_container: bool = False, hidden: Sequence[Path] = ()
) -> Sandbox:
    """The sandbox that the settings ask for or, for `auto`, the first that works here.

    Only `trusted` code, the user's own, may run as a plain process or borrow the user's package settings.
    The folders in `hidden` stay out of sight even where a toolchain lies around them.
    """
    if settings.sandbox == "process" and not trusted:
        raise InputError("Other people's code never runs as a plain process. Set `sandbox` to `auto`.")
    if settings.services and settings.sandbox in ("bubblewrap", "process"):
        raise InputError("`services` need containers. Set `sandbox` to `container`, or start them in `test`.")
    if settings.sandbox != "auto":
        kinds = [settings.sandbox]
    elif prefer_container or settings.services:
        kinds = ["container"]
    else:
        kinds = ["bubblewrap", "container", "process"] if trusted else ["bubblewrap", "container"]
    reasons = []
    for kind in kinds:
        try:
            return _open(kind, settings, trusted, hidden)
        except InfrastructureError as error:
            reasons.append(str(error))
    raise InfrastructureError(" ".join(reasons))


def _open(kind: str, settings: SandboxSettings, trusted: bool, hidden: Sequence[Path]) -> Sandbox:
    if kind == "container":
        from judge.sandbox.container.sandbox import ContainerSandbox

        return ContainerSandbox(settings, trusted)

    from judge.sandbox.local.bubblewrap import Bubblewrap
    from judge.sandbox.local.process import PlainProcess
    from judge.sandbox.local.sandbox import LocalSandbox

    launcher = Bubblewrap(settings, trusted, hidden) if kind == "bubblewrap" else PlainProcess()
    return LocalSandbox(launcher, settings, trusted)
