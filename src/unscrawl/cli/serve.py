"""`unscrawl serve`"""

from pathlib import Path

import click

from unscrawl.cli import options
from unscrawl.cli.messages import needs_extra


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", help="Any address but loopback needs a key.")
@click.option("--key", envvar="UNSCRAWL_KEY", default="", help="A secret that requests must carry.")
@click.option("--allow-origin", multiple=True, help="A site whose pages may call the API.")
@options.model
@options.threads
def serve(
    port: int,
    host: str,
    key: str,
    allow_origin: tuple[str, ...],
    model: Path | None,
    threads: int | None,
) -> None:
    """Serve the drawing page and the HTTP API."""
    with needs_extra("serve"):
        from unscrawl.server import run
        from unscrawl.server.guard import Access
    from unscrawl.recognizer import Recognizer

    access = Access(key, tuple(origin.rstrip("/") for origin in allow_origin))
    run(Recognizer.load(model, threads=threads), host, port, access)
