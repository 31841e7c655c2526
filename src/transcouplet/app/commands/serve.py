"""`transcouplet serve`."""

import gc
import socket
import sys
from typing import Annotated

from typer import Option

from transcouplet.app.options import ModelOption
from transcouplet.app.terminal import print_stderr
from transcouplet.errors import InputError, describe_os_error
from transcouplet.messages import Message

SHUTDOWN_TIMEOUT_SECONDS = 2
SERVER_GC_THRESHOLD = 10_000  # requests leave reference cycles, so collect often and briefly
# While a long job runs Python code, a short one waits this long at each acquisition of the GIL.
# The default is 5 ms, which is about the whole latency of a short request.
SWITCH_INTERVAL_SECONDS = 0.0005


def run_serve(
    port: Annotated[int, Option("--port", metavar="PORT", min=0, max=65535)] = 8000,
    host: Annotated[str, Option("--host", metavar="ADDRESS")] = "127.0.0.1",
    model_directory: ModelOption = None,
) -> None:
    with open_listener(host, port) as listener:
        import uvicorn

        from transcouplet import Writer
        from transcouplet.app.server import create_app

        config = uvicorn.Config(
            create_app(Writer(model_directory)),
            log_level="warning",
            timeout_graceful_shutdown=SHUTDOWN_TIMEOUT_SECONDS,
        )
        gc.freeze()
        gc.set_threshold(SERVER_GC_THRESHOLD)
        sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
        name = f"[{host}]" if ":" in host else host
        print_stderr(Message("app.serving", url=f"http://{name}:{listener.getsockname()[1]}"))
        uvicorn.Server(config).run([listener])


def open_listener(host: str, port: int) -> socket.socket:
    """Bind the port before the model loads, so that a port in use fails immediately."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        reason = describe_os_error(error)
        raise InputError("app.cannot_listen", port=port, host=host, reason=reason) from error
    # asyncio leaves Nagle's algorithm on for such a socket, which would delay each response 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
