"""`unscrawl train`"""

import logging
import os
import sys
import time
from pathlib import Path

import click

from unscrawl.cli import options
from unscrawl.cli.messages import needs_extra, plain, progress_bar

_SECONDS_BETWEEN_LINES = 60


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(plain(record.getMessage()), file=sys.stderr, flush=True)


@click.command()
@click.argument("recipes", nargs=-1, required=True, type=options.PATH)
def train(recipes: tuple[Path, ...]) -> None:
    """Run TOML recipes in turn: from scratch, resumed, from a model, or with IMPO."""
    with needs_extra("train"):
        from unscrawl.training import run
        from unscrawl.training.recipe import Recipe

    first = os.environ.get("RANK", "0") == "0"
    run.log.addHandler(_ToStandardError() if first else logging.NullHandler())
    run.log.setLevel(logging.INFO)
    run.log.propagate = False
    last_line = time.monotonic()

    def on_step(share: float, figures: str) -> None:
        nonlocal last_line
        show(share, figures)
        if not sys.stderr.isatty() and time.monotonic() > last_line + _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            run.log.info("%.0f%%: %s", 100 * share, figures)

    for recipe in list(map(Recipe.load, recipes)):
        with progress_bar(first) as show:
            folder = run.train(recipe, on_step)
        if first:
            print(folder)
