"""Every failure of a request as a localized JSON response."""

import asyncio
from dataclasses import dataclass
from queue import Full
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as ASGIEvent

from transcouplet.app.language import parse_accept_language
from transcouplet.app.serialization import serialize_json
from transcouplet.errors import InputError, translate_oom_error
from transcouplet.messages import Message
from transcouplet.schema import convert_validation_errors

BODY_TIMEOUT_SECONDS = 10
_HEADERS_BY_STATUS = {408: {"Connection": "close"}, 503: {"Retry-After": "1"}}


@dataclass(frozen=True)
class ErrorResponse:
    """`detail` names the cause. `code` identifies its template, and `parameters` fill it."""

    detail: str
    code: str
    parameters: dict[str, Any]


def build_json_response(request: Request, value: object, status_code: int = 200) -> Response:
    """`value` as JSON, in the language of the request's `Accept-Language`."""
    language = parse_accept_language(request.headers.get("accept-language", ""))
    headers = {"Content-Language": language, "Vary": "Accept-Language"}
    return Response(serialize_json(value, language), status_code, headers, "application/json")


async def handle_error(request: Request, error: Exception) -> Response:
    status_code, message = _classify_error(request, error)
    body = ErrorResponse(message, message.code, message.parameters)
    response = build_json_response(request, body, status_code)
    response.headers.update(_HEADERS_BY_STATUS.get(status_code, {}))
    response.headers.update(getattr(error, "headers", None) or {})
    return response


def _classify_error(request: Request, error: Exception) -> tuple[int, Message]:
    if isinstance(error, InputError):
        return 503 if error.code == "runtime.out_of_memory" else 422, error.message
    if isinstance(error, Full):
        return 503, Message("app.queue_full")
    if isinstance(error, RequestValidationError) and isinstance(error.body, dict):
        return 422, convert_validation_errors(error.errors(), path_start=1).message
    if isinstance(error, HTTPException) and isinstance(error.detail, Message):
        return error.status_code, error.detail
    status_code = getattr(error, "status_code", 500)
    if isinstance(error, RequestValidationError) or status_code == 400:
        return 422, Message("app.invalid_json")
    if status_code in (404, 405):
        return status_code, Message("app.no_route", method=request.method, path=request.url.path)
    return 500, Message("app.internal_error")


ERROR_HANDLERS: dict[Any, Any] = dict.fromkeys(
    [InputError, RequestValidationError, Full, 400, 404, 405, 408, 500, 503], handle_error
)


class ResourceGuardMiddleware:
    """Times out a request body with 408. Answers lack of memory and shutdown with 503."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            await self._app(scope, receive, send)
            return
        deadline: float | None = asyncio.get_running_loop().time() + BODY_TIMEOUT_SECONDS

        async def receive_with_timeout() -> ASGIEvent:
            nonlocal deadline
            try:
                async with asyncio.timeout_at(deadline):
                    event = await receive()
            except TimeoutError:
                message = Message("app.body_timeout", seconds=BODY_TIMEOUT_SECONDS)
                raise HTTPException(408, message) from None
            if not event.get("more_body"):
                deadline = None
            return event

        failure: Exception
        try:
            with translate_oom_error(Message("app.server_memory_advice")):
                await self._app(scope, receive_with_timeout, send)
            return
        except InputError as error:
            failure = error
        except asyncio.CancelledError:  # by uvicorn, when the shutdown timeout expires
            failure = HTTPException(503, Message("app.request_cancelled"))
        response = await handle_error(Request(scope), failure)
        await response(scope, receive, send)
