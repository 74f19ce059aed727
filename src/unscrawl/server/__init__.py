"""The drawing page and the HTTP API."""

import socket
import sys
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse

from unscrawl.errors import OptionError
from unscrawl.recognizer import Recognizer
from unscrawl.rendering.typeface import font_file
from unscrawl.server import api
from unscrawl.server.examples import add_examples
from unscrawl.server.guard import Access, Guard, is_loopback
from unscrawl.server.mathpix import app_tokens, pdf, pictures
from unscrawl.server.mathpix.documents import Documents
from unscrawl.server.refusals import handle_errors
from unscrawl.server.static import PageFiles
from unscrawl.server.tokens import Tokens
from unscrawl.server.work import Workers


def create_app(recognizer: Recognizer, access: Access) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from the network.
    app = FastAPI(title="unscrawl", version=version("unscrawl"), docs=None)
    app.state.workers = Workers(recognizer)
    handle_errors(app)
    app.include_router(api.router)
    app.state.tokens, app.state.documents = Tokens(), Documents()
    for endpoints in (pictures, pdf, app_tokens):
        app.include_router(endpoints.router, prefix="/v3", tags=["Mathpix"])
    # Phones seldom have a font that can stretch roots and brackets.
    app.get("/math.otf", include_in_schema=False)(
        lambda: FileResponse(font_file(), media_type="font/otf")
    )
    # Unlike a mount, this leaves an endpoint to say that it takes another method.
    app.router.default = PageFiles()
    add_examples(app)
    app.add_middleware(Guard, access=access, tokens=app.state.tokens)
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
