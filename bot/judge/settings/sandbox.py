"""Settings for containing a run."""

import math
import re
from dataclasses import dataclass

import yaml

from judge.errors import InputError
from judge.prose import code
from judge.settings.values import Trust, boolean, choice, command, integer, known, option, pairs, text, words

MAX_SERVICES = 10
MEBIBYTE = 1024**2
GIBIBYTE = 1024**3

_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_SECRET = re.compile(
    r"(GITHUB|GH)_(ENTERPRISE_)?TOKEN|JUDGE_((LLM|CACHE)_KEY|REGISTRY_PASSWORD)|(INPUT|ACTIONS)_.*", re.IGNORECASE
)
_RESERVED = ("HOME", "PATH", "TMPDIR", "JUDGE_TREE", "JUDGE_OUT", "JUDGE_VENV", "JUDGE_TEST_FILES", "JUNIT_XML")


@dataclass(frozen=True, kw_only=True)
class Service:
    """A container that one run alone reaches, on localhost."""

    image: str
    env: tuple[tuple[str, str], ...] = ()
    ready: str = ""  # a command in the service's container that succeeds once it serves
    port: int = 0  # or a TCP port on which it then listens


def variable_names(value: object) -> tuple[str, ...]:
    names = [name for item in words(value) for name in item.split()]
    for name in names:
        if not _VARIABLE.fullmatch(name):
            shown = code(name.partition("=")[0])
            raise InputError(f"Give names alone, such as `DATABASE_URL`, and set the value of {shown} outside.")
        if _SECRET.fullmatch(name):
            raise InputError(f"{code(name)} is a secret of the judge's own, which no candidate may read.")
        if name in _RESERVED:
            raise InputError(f"{code(name)} is set by the sandbox. Change it in the command instead.")
    return tuple(dict.fromkeys(names))


def _size(value: object) -> int:
    match = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]{1,9})?) *([mg])(?:i?b?)", text(value).lower())
    size = int(float(match[1]) * (MEBIBYTE if match[2] == "m" else GIBIBYTE)) if match else 0
    if not 16 * MEBIBYTE <= size <= 4096 * GIBIBYTE:
        raise InputError(f"{code(text(value))} is not a size from `16 MB` to `4096 GB`.")
    return size


def _spell_size(size: int) -> str:
    # Half a byte more, since `_size` rounds down.
    return f"{(size + 0.5) / MEBIBYTE:.9f}MB" if size % MEBIBYTE else f"{size // MEBIBYTE}MB"


def _service(value: object) -> Service:
    entries = value if isinstance(value, dict) else {"image": value}
    keys = ("image", "env", "ready", "port")
    given = {known(name, keys, "a key of a service"): item for name, item in entries.items()}
    if not text(given.get("image", "")):
        raise InputError("A service needs an `image`.")
    return Service(
        image=text(given["image"]),
        env=tuple((name, text(item)) for name, item in pairs(given.get("env", "")).items()),
        ready=command(given.get("ready", "")),
        port=integer(1, 65535)(given["port"]) if "port" in given else 0,
    )


def _services(value: object) -> tuple[Service, ...]:
    """A mapping from names to services as in a workflow, or a list. An input holds the same YAML as text."""
    if isinstance(value, str):
        try:
            value = yaml.load(text(value), yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError):
            raise InputError("It is not valid YAML. Write a name, and under it the service's `image`.") from None
    if isinstance(value, dict):
        value = [value] if "image" in value else list(value.values())
    items = value if isinstance(value, list) else text(value or "").replace(",", " ").split()
    if len(items) > MAX_SERVICES:
        raise InputError(f"There are more services than the limit of {MAX_SERVICES}.")
    return tuple(map(_service, items))


def _spell_services(services: tuple[Service, ...]) -> str:
    entries = [vars(service) | {"env": dict(service.env)} for service in services]
    given = [{name: value for name, value in entry.items() if value} for entry in entries]
    return yaml.safe_dump(given, default_flow_style=True, sort_keys=False, width=math.inf).strip()


@dataclass(frozen=True, kw_only=True)
class SandboxSettings:
    sandbox: str = option("auto", choice("auto", "container", "bubblewrap", "process"), "Where candidates run.")
    image: str = option("", text, "Container image for set-up and tests; by default the language's.")
    test_network: bool = option(False, boolean, "Let the tests reach the network.")
    container_network: str = option(
        "bridge", text, "The Docker network of a container that may reach the network.", trust=Trust.OWN_REPOSITORY
    )
    env: tuple[str, ...] = option(
        (), variable_names, "Names of variables to pass in. Every candidate can read them.", trust=Trust.OWN_REPOSITORY
    )
    services: tuple[Service, ...] = option(
        (), _services, "Containers started afresh for each test run, on localhost.", spell=_spell_services
    )
    max_memory: int = option(4 * GIBIBYTE, _size, "The most memory for one run, such as 4 GB.", spell=_spell_size)
    max_processes: int = option(2048, integer(16, 1_000_000), "The most processes and threads in one run.")
    max_disk: int = option(
        10 * GIBIBYTE, _size, "The most that one run may write to disk, such as 10 GB.", spell=_spell_size
    )
