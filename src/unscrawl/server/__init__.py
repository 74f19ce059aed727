"""The drawing page and the HTTP API."""

import socket
import sys
from importlib.metadata import version
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from unscrawl.errors import OptionError
from unscrawl.recognizer import Recognizer
from unscrawl.rendering.typeface import font_file
from unscrawl.server import api, mathpix
from unscrawl.server.guard import Access, Guard, is_loopback
from unscrawl.server.work import Workers


def create_app(recognizer: Recognizer, access: Access) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from the network.
    app = FastAPI(title="unscrawl", version=version("unscrawl"), docs_url=None, redoc_url=None)
    app.state.workers = Workers(recognizer)
    api.install(app)
    app.include_router(mathpix.router)
    # Phones seldom have a font that can stretch roots and brackets.
    app.get("/math.ttf", include_in_schema=False)(lambda: FileResponse(font_file()))
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "page", html=True))
    app.add_middleware(Guard, access=access)
    app.add_middleware(
        CORSMiddleware, allow_origins=access.origins, allow_methods=["*"], allow_headers=["*"]
    )
    return app


def run(recognizer: Recognizer, host: str, port: int, access: Access) -> None:
    if not (is_loopback(host) or access.key):
        raise OptionError(f"listening on {host} needs a key: set UNSCRAWL_KEY or give --key")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise OptionError(f"cannot listen on {host} port {port}: {error.strerror}") from None
    # Accepted connections inherit this. Without it, each small answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    recognizer.warm_up()
    address = f"[{host}]" if ":" in host else host
    print(
        f"unscrawl: open http://{address}:{listener.getsockname()[1]}/", file=sys.stderr, flush=True
    )
    config = uvicorn.Config(create_app(recognizer, access), log_level="warning")
    uvicorn.Server(config).run([listener])
