"""The `unscrawl` command. Each command imports what is slow only when it runs."""

import atexit
import gc
import io
import os
import sys
import warnings

import click

from unscrawl.cli import compare, evaluate, read, serve, sheet, train
from unscrawl.cli.messages import complain
from unscrawl.errors import UnscrawlError

app = click.Group(
    "unscrawl",
    [read.read, compare.compare, evaluate.evaluate, train.train, sheet.sheet, serve.serve],
    help="Handwritten mathematics in, LaTeX out.",
)


def main() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # It was closed, so nobody wants what would go there.
            setattr(sys, name, io.TextIOWrapper(io.FileIO(os.devnull, "w")))
        # By lines, so that a failure to write is met below and not as Python exits.
        getattr(sys, name).reconfigure(
            encoding="utf-8", errors="backslashreplace", line_buffering=True
        )
    # numpy's BLAS would start a spinning thread for each core, and reading never needs it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # What is wrong with a picture is said once, in our own words.
    warnings.filterwarnings("ignore", module="PIL")
    # Python would spend a tenth of a short run collecting modules that the exit frees anyway.
    atexit.register(gc.freeze)
    try:
        app()
    except UnscrawlError as error:
        complain(str(error))
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(1)
