"""Services for one run. They share its loopback, so nothing else reaches them, and they end with it."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from docker.errors import APIError

from judge.errors import InfrastructureError
from judge.prose import code
from judge.sandbox.activity import Activity
from judge.sandbox.container import execution
from judge.sandbox.container.engine import FAILURES, Engine, explained
from judge.sandbox.results import Log
from judge.settings.sandbox import SandboxSettings, Service

READY_SECONDS = 120
RETRY_SECONDS = 0.2
# What the usual entry point needs to prepare its data folder and become the server's own user.
_CAPABILITIES = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "NET_BIND_SERVICE", "SETGID", "SETUID"]


@contextmanager
def serving(engine: Engine, settings: SandboxSettings, job: str, activity: Activity) -> Iterator[None]:
    """Start every service beside the running container `job`, and wait until all are ready."""
    shared = f"container:{job}"
    host = {**execution.limits(settings), "network_mode": shared, "pid_mode": shared, "cap_add": _CAPABILITIES}
    with ExitStack() as stack:
        started = []
        for service in settings.services:
            image = engine.image(service.image).id
            with explained(f"start the service {code(service.image)}"):
                container = stack.enter_context(engine.container(image, host, environment=dict(service.env)))
                log = Log(value for _, value in service.env)
                output = engine.api.attach(container, stream=True)
                threading.Thread(target=_drain, args=(output, log), daemon=True).start()
                engine.api.start(container)
            started.append((service, container, log))
        deadline = time.monotonic() + READY_SECONDS
        for service, container, log in started:
            if problem := _await(engine, service, container, job, activity, deadline):
                last_words = code(log.text[-300:], 300)
                raise InfrastructureError(
                    f"The service {code(service.image)} {problem}. Check its `env`, `ready` and `port`. "
                    f"Its log ends: {last_words}."
                )
        yield


def _await(engine: Engine, service: Service, container: str, job: str, activity: Activity, deadline: float) -> str:
    ports = [service.port] if service.port else engine.image(service.image).ports
    pattern = "|".join(f"{port:04X}" for port in ports)
    listening = f"cat /proc/net/tcp /proc/net/tcp6 | grep -Eq ':({pattern}) 0+:0000 0A'" if ports else ":"
    place, check = (container, service.ready) if service.ready else (job, listening)
    while time.monotonic() < deadline:
        try:
            status = execution.exit_code(engine, execution.quietly(engine, place, check), activity, deadline)
            running = engine.api.inspect_container(container)["State"]["Running"]
        except APIError:
            running = False
        if not running:
            return "ended before it was ready"
        if status == 0:
            return ""
        time.sleep(RETRY_SECONDS)
    return f"was not ready after {READY_SECONDS} seconds"


def _drain(output: Iterable[bytes], log: Log) -> None:
    with suppress(*FAILURES):
        for chunk in output:
            log.add(chunk)
