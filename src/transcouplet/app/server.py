"""The ASGI application: the API, its OpenAPI page and the web page."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from transcouplet.app.api import create_router
from transcouplet.app.http_errors import ERROR_HANDLERS, ResourceGuardMiddleware
from transcouplet.app.scheduling import QUEUE_DEPTH, Scheduler

if TYPE_CHECKING:
    from transcouplet import Writer

MAX_BODY_BYTES = 64 * 1024
WORKER_STOP_TIMEOUT_SECONDS = 1

_PAGE_DIRECTORY = Path(__file__).parent / "page"
_CONTENT_SECURITY_POLICY = (
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# `mimetypes` reads the Windows registry, which may map .js to text/plain; browsers reject that.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".mjs": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
}


class _RevalidatedStaticFiles(StaticFiles):
    """After an upgrade, a browser must not combine cached modules with new ones."""

    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["Cache-Control"] = "no-cache"
        return response


def create_app(writer: "Writer", queue_depth: int = QUEUE_DEPTH) -> FastAPI:
    scheduler = Scheduler(writer, queue_depth)
    for extension, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, extension)

    @asynccontextmanager
    async def run_scheduler(_: FastAPI) -> AsyncIterator[None]:
        scheduler.start()
        try:
            yield
        finally:
            await asyncio.to_thread(scheduler.stop, WORKER_STOP_TIMEOUT_SECONDS)

    app = FastAPIOffline(
        title="TransCouplet",
        summary="Compose, write, check and print Chinese couplets (对联).",
        version=version("transcouplet"),
        redoc_url=None,
        lifespan=run_scheduler,
        max_body_size=MAX_BODY_BYTES,
        exception_handlers=ERROR_HANDLERS,
    )
    app.add_middleware(ResourceGuardMiddleware)
    app.include_router(create_router(writer, scheduler))

    @app.get("/", include_in_schema=False)
    async def get_page() -> FileResponse:
        headers = {"Content-Security-Policy": _CONTENT_SECURITY_POLICY, "Cache-Control": "no-cache"}
        return FileResponse(_PAGE_DIRECTORY / "index.html", headers=headers)

    app.mount("/static", _RevalidatedStaticFiles(directory=_PAGE_DIRECTORY / "static"))
    return app
