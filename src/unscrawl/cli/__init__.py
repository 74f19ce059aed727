"""The `unscrawl` command. Each command imports what is slow only when it runs."""

import os
import sys

import typer

from unscrawl.cli import compare, evaluate, read, serve, sheet, train
from unscrawl.cli.messages import complain
from unscrawl.errors import UnscrawlError

app = typer.Typer(
    help="Handwritten mathematics in, LaTeX out.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    read.read,
    compare.compare,
    evaluate.evaluate,
    train.train,
    sheet.sheet,
    serve.serve,
):
    # A formula may start with a minus sign.
    app.command(context_settings={"ignore_unknown_options": command is compare.compare})(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    # numpy's BLAS would start a spinning thread for each core, and reading never needs it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app()
    except UnscrawlError as error:
        complain(str(error))
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(1)
