"""The routes under /api."""

import asyncio
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from transcouplet.app.http_errors import ErrorResponse, build_json_response
from transcouplet.app.responses import WriteResponse, build_write_response, needs_repair
from transcouplet.app.scheduling import Scheduler
from transcouplet.app.schemas import (
    CheckRequest,
    CheckResponse,
    ComposeResponse,
    OccasionEntry,
    OccasionsResponse,
    ScrollResponse,
)
from transcouplet.errors import InputError
from transcouplet.features.occasions import load_occasions
from transcouplet.form.checker import Verdict, check
from transcouplet.generation.composition_requests import (
    ComposeRequest,
    ScrollRequest,
    SuggestRequest,
)
from transcouplet.generation.requests import WriteRequest
from transcouplet.messages import Message
from transcouplet.printing import PrintRequest, render_pdf

if TYPE_CHECKING:
    from transcouplet import Writer

_ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    408: {"description": "The body did not arrive in time.", "model": ErrorResponse},
    413: {"description": "The body is too large."},
    422: {"description": "Invalid input.", "model": ErrorResponse},
    503: {"description": "Busy, out of memory or shutting down.", "model": ErrorResponse},
}


def create_router(writer: "Writer", scheduler: Scheduler) -> APIRouter:
    router = APIRouter(prefix="/api", responses=_ERROR_RESPONSES)

    @router.post("/write", response_model=WriteResponse)
    async def write_line(body: WriteRequest, request: Request) -> Response:
        """Write the other line of a couplet."""
        result = await _await_result(request, scheduler.submit_write(body))
        if isinstance(result, InputError):
            raise result
        return build_json_response(
            request, build_write_response(body.line, result, upper=body.upper)
        )

    @router.post("/check", response_model=Verdict | CheckResponse)
    async def check_couplet(body: CheckRequest, request: Request) -> Response:
        """Check a couplet against the rules of the form."""
        verdict = await run_in_threadpool(check, body.upper, body.lower, body.tones)
        if not body.suggest:
            return build_json_response(request, verdict)
        suggestions = []
        if needs_repair(verdict):
            repair = SuggestRequest.parse(body.model_dump(exclude={"suggest"}))
            future = scheduler.submit(repair, lambda: writer.suggest(**dict(repair)))
            suggestions = await _await_result(request, future)
        return build_json_response(request, CheckResponse(**vars(verdict), suggestions=suggestions))

    @router.post("/compose", response_model=ComposeResponse)
    async def compose_couplets(body: ComposeRequest, request: Request) -> Response:
        """Compose whole couplets, each with a horizontal scroll."""
        future = scheduler.submit(body, lambda: writer.compose(**dict(body)))
        return build_json_response(request, ComposeResponse(await _await_result(request, future)))

    @router.post("/scroll", response_model=ScrollResponse)
    async def rank_scrolls(body: ScrollRequest, request: Request) -> Response:
        """Horizontal scrolls (横批) that suit a couplet, best first."""
        future = scheduler.submit(body, lambda: writer.scroll(**dict(body)))
        return build_json_response(request, ScrollResponse(await _await_result(request, future)))

    pdf_response: dict[str, Any] = {"content": {"application/pdf": {}}}

    @router.post("/print", response_class=Response, responses={200: pdf_response})
    async def print_couplet(body: PrintRequest, request: Request) -> Response:
        """A vector PDF of a couplet at real size."""
        content = await _await_result(request, scheduler.submit(body, lambda: render_pdf(body)))
        headers = {"Content-Disposition": 'attachment; filename="couplet.pdf"'}
        return Response(content, headers=headers, media_type="application/pdf")

    @router.get("/occasions")
    async def list_occasions() -> OccasionsResponse:
        """The occasions that the model knows."""
        occasions = load_occasions()
        names = {key: occasions[key].name if key in occasions else key for key in writer.occasions}
        return OccasionsResponse([OccasionEntry(key, name) for key, name in names.items()])

    return router


async def _await_result[Result](request: Request, future: Future[Result]) -> Result:
    """The result of `future`, which is cancelled if the client disconnects first."""
    result = asyncio.wrap_future(future)
    # After the body, the only event that `receive` can return is a disconnect.
    disconnect: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([result, disconnect], return_when=asyncio.FIRST_COMPLETED)
        if not result.done() or result.cancelled():
            raise HTTPException(503, Message("app.request_cancelled"))
        return result.result()
    finally:
        disconnect.cancel()
        result.cancel()
