"""`judge serve`: start the workbench and its API."""

import argparse
import socket

from judge.cli.options import progress
from judge.errors import InputError
from judge.prose import code

MAX_CONNECTIONS = 64


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="0 takes any free one (default: %(default)s)")


def run(arguments: argparse.Namespace) -> int:
    try:
        import uvicorn

        from judge.workbench.app import create_app
    except ModuleNotFoundError as error:
        raise InputError(
            f"The workbench needs the `serve` extra, and {code(str(error.name))} is missing. "
            "Install it with `pip install fastapi uvicorn`."
        ) from None
    with _listen(arguments.host, arguments.port) as listener:
        host, port = listener.getsockname()[:2]
        progress(f"The workbench is at http://{f'[{host}]' if ':' in host else host}:{port}/ (Ctrl+C stops it).")
        config = uvicorn.Config(create_app(), log_level="warning", limit_concurrency=MAX_CONNECTIONS)
        try:
            uvicorn.Server(config).run([listener])
        except KeyboardInterrupt:
            progress("Stopped.")
    return 0


def _listen(host: str, port: int) -> socket.socket:
    if not host.strip():  # the system would take it for every address
        raise InputError("`--host` is empty. Name an address, such as `127.0.0.1`.")
    if not 0 <= port <= 65535:
        raise InputError("`--port` must be from 0 to 65535.")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        raise InputError(
            f"Cannot listen on {code(f'{host}:{port}')}: {code(str(error))}. Choose another `--host` or `--port`."
        ) from None
