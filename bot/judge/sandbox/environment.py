"""What a job finds around it: the same folders and variables in every sandbox."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from judge.sandbox.protocol import Job
from judge.settings.sandbox import SandboxSettings, variable_names

ROOT = "/judge"
TREE = f"{ROOT}/tree"
HOME = f"{ROOT}/home"
OUT = f"{ROOT}/out"
SHARED = f"{ROOT}/shared"
CERTIFICATES = f"{ROOT}/certificates"
USER = "judge"
USER_ID = 1000

_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_INDEXES = (
    *("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_TRUSTED_HOST", "UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL"),
    *("NPM_CONFIG_REGISTRY", "COREPACK_NPM_REGISTRY", "GOPROXY", "GOPRIVATE", "GONOSUMDB", "GOSUMDB"),
)
_CERTIFICATES = (
    *("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"),
    *("PIP_CERT", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO"),
)


@dataclass(frozen=True)
class Borrowed:
    """The judge's variables that jobs get. Their values are masked in logs."""

    passed: Mapping[str, str]  # named in the settings, for every job
    lent: Mapping[str, str]  # how the user reaches packages, for a trusted set-up alone

    def variables(self, *, setup: bool) -> dict[str, str]:
        return {**self.lent, **self.passed} if setup else dict(self.passed)

    @property
    def secrets(self) -> list[str]:
        return [*self.passed.values(), *(value for value in self.lent.values() if "@" in value)]


def borrow(settings: SandboxSettings, trusted: bool) -> Borrowed:
    return Borrowed(
        passed={name: os.environ[name] for name in variable_names(list(settings.env)) if name in os.environ},
        lent={name: value for name, value in os.environ.items() if trusted and name.upper() in _PROXIES + _INDEXES},
    )


def certificates() -> dict[str, Path]:
    """The bundles of authorities that the judge is told to trust, by variable. A job with the network gets them."""
    named = {name: Path(os.environ[name]).absolute() for name in _CERTIFICATES if name in os.environ}
    return {name: path for name, path in named.items() if os.access(path, os.R_OK) and path.is_file()}


def job_variables(job: Job, given: Mapping[str, str], path: str, root: str = ROOT) -> dict[str, str]:
    """All that a job sees, where `root` holds its tree, home and output folder."""
    home = f"{root}/home"
    return {
        "CI": "true",
        "LANG": "C.UTF-8",
        "USER": USER,
        "LOGNAME": USER,
        "HOME": home,
        "PATH": f"{home}/venv/bin:{home}/.local/bin:{path}",
        "JUDGE_TREE": f"{root}/tree",
        "JUDGE_OUT": f"{root}/out",
        "JUNIT_XML": f"{root}/out/junit.xml",
        "JUDGE_VENV": f"{home}/venv",
        **given,
        **job.env,
    }


def identity(name: str, settings: SandboxSettings, borrowed: Borrowed, tools: object) -> str:
    limits = (settings.max_memory, settings.max_processes, settings.max_disk)
    variables = sorted(borrowed.variables(setup=True).items())
    facts = (tools, limits, settings.test_network, settings.services, variables)
    return f"{name}-{hashlib.sha256(ascii(facts).encode()).hexdigest()}"
