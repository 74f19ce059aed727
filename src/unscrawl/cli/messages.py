"""What the commands say on standard error."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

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
    """A function that takes the share done and a caption. It draws only on a terminal."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        Progress,
        TaskProgressColumn,
        TextColumn,
        TimeRemainingColumn,
    )

    columns = (
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}", markup=False),
    )
    console = Console(stderr=True, soft_wrap=True)
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task("", total=1)
        yield lambda share, caption: bar.update(task, completed=share, description=caption)
