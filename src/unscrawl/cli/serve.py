"""`unscrawl serve`"""

from typing import Annotated

from typer import Option

from unscrawl.cli.messages import needs_extra
from unscrawl.cli.options import Model, Threads


def serve(
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, Option(help="Any address but loopback needs a key.")] = "127.0.0.1",
    key: Annotated[
        str | None, Option(envvar="UNSCRAWL_KEY", help="A secret that every request must carry.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, Option(help="A site whose pages may call the API. May be repeated.")
    ] = None,
    model: Model = None,
    threads: Threads = None,
) -> None:
    """Serve the drawing page and the HTTP API."""
    with needs_extra("serve"):
        from unscrawl.server import run
        from unscrawl.server.guard import Access
    from unscrawl.recognizer import Recognizer

    access = Access(key or "", tuple(origin.rstrip("/") for origin in allow_origin or ()))
    run(Recognizer.load(model, threads=threads), host, port, access)
