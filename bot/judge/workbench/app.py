"""The web application: the page, the API, bounds on requests, and refusals that name the field."""

from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from judge.errors import InputError
from judge.files import MEGABYTE
from judge.prose import code
from judge.version import __version__
from judge.workbench.api import router

MAX_BODY_BYTES = 8 * MEGABYTE
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def create_app() -> FastAPI:
    app = FastAPI(
        title="agent-pr-judge workbench",
        version=__version__,
        description=f"Takes data only: it runs no code, reads no path and calls no model. "
        f"A body may have {MAX_BODY_BYTES:,} bytes.",
        docs_url=None,  # both of FastAPI's documentation pages load scripts from other hosts
        redoc_url=None,
        exception_handlers={InputError: _refuse, RequestValidationError: _refuse, HTTPException: _refuse},
    )
    app.include_router(router)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    app.add_middleware(_Guard)
    return app


async def _refuse(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        steps = () if first["type"] == "json_invalid" else first["loc"][1:]
        field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")
        fault = first["msg"].replace("Input should", "It should")
        return JSONResponse({"error": f"{code(field or 'body')}: {fault}."}, 422)
    return JSONResponse({"error": str(error)}, 422)


class _Guard:
    """Stops reading a body at the limit, whether or not its length was declared, and adds the headers."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        declared = int(Headers(scope=scope).get("content-length", 0))
        received = 0

        async def bounded() -> Message:
            nonlocal received
            if declared <= MAX_BODY_BYTES:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= MAX_BODY_BYTES:
                    return message
            raise HTTPException(413, f"`body` is larger than the limit of {MAX_BODY_BYTES:,} bytes.")

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await self.app(scope, bounded, with_headers)
