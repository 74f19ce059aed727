"""`unscrawl read`"""

import html
import json
import os
import re
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from unscrawl.cli import options
from unscrawl.cli.messages import complain, plain, progress_bar
from unscrawl.errors import InputError, LatexError, OptionError

if TYPE_CHECKING:
    from unscrawl.inputs.sources import Source
    from unscrawl.result import Result

LOW_CONFIDENCE = 0.3
_READABLE = re.compile(
    r"\.(png|jpe?g|jfif|webp|hei[cf]|avif|tiff?|bmp|gif|p[bgp]m|pdf|inkml|json)", re.IGNORECASE
)


@click.command()
@click.argument("inputs", nargs=-1)
@click.option(
    "--format", default="latex", help="latex, markdown, mathml, omml, typst or asciimath."
)
@click.option("--region", metavar="LEFT,TOP,RIGHT,BOTTOM", help="Read only this part.")
@click.option("--pages", metavar="1,3-5", help="Read only these pages of each file.")
@options.as_json
@click.option("--clipboard", is_flag=True, help="Read a picture from the clipboard.")
@options.reading
def read(
    inputs: tuple[str, ...],
    format: str,
    region: str | None,
    pages: str | None,
    as_json: bool,
    clipboard: bool,
    model: Path | None,
    threads: int | None,
    **decoding: Any,
) -> None:
    """Read pictures, PDFs, InkML, stroke JSON, folders, or - for standard input."""
    from unscrawl.loading import ModelLoader

    if not (inputs or clipboard):
        raise OptionError("nothing to read: give a file, a folder, - or --clipboard")
    several = len(inputs) + clipboard > 1 or any(map(os.path.isdir, inputs))
    loader = ModelLoader(model, threads)
    loader.runtime(alone=not several)  # It loads during the imports below.
    from unscrawl.decoding.options import Options
    from unscrawl.formats import writer
    from unscrawl.inputs.selection import parsed_pages, parsed_region
    from unscrawl.recognizer import Recognizer

    writer(format)
    recognizer = Recognizer(loader, Options().changed(**decoding))
    failed = False
    with progress_bar() as show:
        total = clipboard + sum(1 for _ in _sources(inputs, False)) if sys.stderr.isatty() else 1
        counter = count(1)
        for outcome in recognizer.read_named(
            _sources(inputs, clipboard),
            region=parsed_region(region),
            pages=parsed_pages(pages),
            progress=lambda done: show(done / total, f"{next(counter):,} read"),
        ):
            failed |= not _print(outcome, format, as_json, several)
    sys.exit(int(failed))


def _print(outcome: Result | InputError, format: str, as_json: bool, named: bool) -> bool:
    """Returns whether there was an answer to print."""
    if not isinstance(outcome, InputError):
        try:
            text = outcome.to(format)
        except LatexError as error:
            outcome = InputError(str(error), outcome.source)
    if isinstance(outcome, InputError):
        complain(str(outcome))
        if as_json:
            print(json.dumps({"source": outcome.source, "error": outcome.reason}), flush=True)
        return False
    if as_json:
        text = json.dumps(outcome.as_dict() | {format: text})
    elif (named or outcome.page) and format == "markdown":
        text = f"<!-- {html.escape(plain(outcome.source))} -->\n\n{text}\n"
    elif named or outcome.page:
        text = f"{plain(outcome.source)}\t{text}"
    print(text, flush=True)
    doubtful = [
        str(n) for n, line in enumerate(outcome.lines, 1) if line.confidence < LOW_CONFIDENCE
    ]
    if len(outcome.lines) > 1 and doubtful:
        complain(f"{outcome.source}: low confidence; check line {', '.join(doubtful)}")
    elif len(outcome.lines) < 2 and outcome.confidence < LOW_CONFIDENCE:
        complain(f"{outcome.source}: low confidence ({outcome.confidence:.2f}); check the answer")
    for box in outcome.unread:
        complain(f"{outcome.source}: did not read the writing at {','.join(f'{v:g}' for v in box)}")
    return True


def _sources(inputs: tuple[str, ...], clipboard: bool) -> Iterator[tuple[str, Source | InputError]]:
    if clipboard:
        yield from _clipboard()
    for name in inputs:
        if name == "-":
            yield name, sys.stdin.buffer if sys.stdin else InputError("standard input is closed")
        elif name and Path(name).is_dir():
            yield from _folder(name)
        else:
            yield name, name


def _folder(name: str) -> Iterator[tuple[str, Source | InputError]]:
    from unscrawl.inputs.files import walk

    empty = True
    for found in walk(Path(name)):
        if isinstance(found, OSError):
            yield str(found.filename), InputError(str(found.strerror).lower())
        elif _READABLE.fullmatch(found.suffix):
            yield str(found), found
        else:
            continue
        empty = False
    if empty:
        yield name, InputError("a folder with no pictures, PDFs or ink in it")


def _clipboard() -> list[tuple[str, Source | InputError]]:
    from PIL import ImageGrab

    try:
        content = ImageGrab.grabclipboard()
    except (OSError, NotImplementedError) as error:
        return [("clipboard", InputError(" ".join(str(error).split())))]
    if isinstance(content, list) and content:
        return [(file, file) for file in content]
    return [("clipboard", content or InputError("holds no picture"))]  # type: ignore[list-item]
