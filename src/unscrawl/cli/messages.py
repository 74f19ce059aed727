"""What the commands say on standard error."""

import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from unscrawl.errors import OptionError

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """With control characters spelt out, so that a name cannot break a line or steer a terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def complain(message: str) -> None:
    print(f"unscrawl: {plain(message)}", file=sys.stderr)


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        hint = f'in a clone, run: pip install ".[{extra}]"'
        raise OptionError(
            f"this command needs the {extra} extra ({error.name} is missing); {hint}"
        ) from None


@contextmanager
def progress_bar(wanted: bool = True) -> Iterator[Callable[[float, str], None]]:
    """A function that takes the share done and a caption.

    It draws only on a terminal, and not for work that is done by the first call.
    """
    bar = None

    def show(share: float, caption: str) -> None:
        nonlocal bar
        if bar is None and share < 1 and wanted and sys.stderr.isatty():
            bar = stack.enter_context(_bar(share, plain(caption)))
        if bar is not None:
            bar.set_description_str(plain(caption), refresh=False)
            bar.update(min(share, 1) - bar.n)

    with ExitStack() as stack:
        yield show


@contextmanager
def _bar(share: float, caption: str) -> Iterator[Any]:
    """What is printed to the terminal meanwhile goes above it."""
    from tqdm import tqdm
    from tqdm.contrib import DummyTqdmFile

    tqdm.set_lock(threading.RLock())  # Its own lock would start a process to watch over it.
    layout = "{bar:20} {percentage:3.0f}% {remaining} {desc}"
    with (
        tqdm(
            desc=caption,
            total=1,
            initial=share,
            bar_format=layout,
            leave=False,
            dynamic_ncols=True,
            miniters=0,
            smoothing=0,
        ) as bar,
        redirect_stderr(DummyTqdmFile(sys.stderr)),
        redirect_stdout(sys.stderr if sys.stdout.isatty() else sys.stdout),
    ):
        yield bar
