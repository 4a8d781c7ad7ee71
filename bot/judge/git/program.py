"""Starting git."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from judge.errors import InfrastructureError
from judge.prose import code

_KEPT_VARIABLES = ("GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "GIT_EXEC_PATH")


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith("GIT_") or name in _KEPT_VARIABLES}


def call(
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


def complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return code(done.stderr.decode(errors="replace"), 300)


def ask_checkout(checkout: Path, *arguments: str) -> str | None:
    """Ask the user's own repository a question that changes nothing. None if it says no."""
    done = call(["-C", checkout, *arguments], environment())
    return os.fsdecode(done.stdout).rstrip("\n") if done.returncode == 0 else None
