"""A PDF of many pages, from the command line and from Python."""

import gc
import os
import re
import subprocess
import sys
import threading
import weakref
from contextlib import suppress

import pytest
from click.testing import CliRunner

import unscrawl
from unscrawl.cli import app
from unscrawl.inputs import pdf

PAGES = 30


@pytest.fixture(scope="module")
def document(picture, tmp_path_factory):
    path, page = tmp_path_factory.mktemp("document") / "notes.pdf", picture("2x+3=4")
    page.save(path, save_all=True, append_images=[page] * (PAGES - 1), resolution=288)
    return path


@pytest.fixture
def on_render(monkeypatch):
    """Has a function called with the index and the pixels of each page that is rendered."""

    def watch(call, rendered=pdf.rendered):
        def watched(data, index, *limits):
            grey, reduction = rendered(data, index, *limits)
            call(index, grey)
            return grey, reduction

        monkeypatch.setattr(pdf, "rendered", watched)

    return watch


def test_only_the_pages_in_hand_are_kept_decoded(document, on_render):
    pixels, alive = [], []
    on_render(lambda _, grey: pixels.append(weakref.ref(grey)))
    gc.disable()  # A cycle would hold a page for as long as the collector pleased.
    try:
        for _ in unscrawl.Recognizer.load(threads=2).read_many([document]):
            alive.append(sum(page() is not None for page in pixels))
    finally:
        gc.enable()
    assert len(alive) == len(pixels) == PAGES
    assert max(alive) <= 2


def test_pages_are_read_side_by_side(document, on_render):
    both = threading.Barrier(2, timeout=60)
    on_render(lambda *_: both.wait())
    outcomes = unscrawl.Recognizer.load(threads=2).read_named([("", document)], pages=[1, 2])
    assert [outcome.page for outcome in outcomes] == [1, 2]


def test_pages_are_printed_while_later_ones_wait(document, on_render):
    printed = {}
    on_render(lambda index, _: printed.update({index: sys.stdout.buffer.getvalue().count(b"\n")}))
    done = CliRunner().invoke(app, ["read", str(document), "--threads", "2"])
    assert done.stdout.count("\n") == PAGES
    assert printed[PAGES - 1] >= PAGES - 10


def test_progress_counts_pages_as_shares_of_their_source(document, recognizer):
    done, sources = [], [("a", document), ("b", b""), ("c", document)]
    list(recognizer.read_named(sources, pages=[1, 3], progress=done.append))
    assert done == [0.5, 1, 2, 2.5, 3]


def on_a_terminal(*arguments):
    """All that the command writes to a terminal that has both of its streams."""
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 200))
    command, shown = [sys.executable, "-m", "unscrawl", *arguments], b""
    with subprocess.Popen(command, stdout=terminal, stderr=terminal):
        os.close(terminal)
        with suppress(OSError):  # Linux's way to say that the other end has closed.
            while piece := os.read(screen, 4096):
                shown += piece
    os.close(screen)
    return shown.decode()


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_document_has_a_progress_bar_below_its_pages_and_one_page_has_none(document):
    shown = on_a_terminal("read", document, "--pages", "1-4")
    assert re.search(r"25%.*1 read.*50%.*2 read.*75%.*3 read", shown, re.DOTALL)
    left_on_screen = [line.rpartition("\r")[2] for line in shown.split("\r\n")]
    assert [line.partition("\t")[0] for line in left_on_screen] == [
        *(f"{document}#page={n}" for n in range(1, 5)),
        "",
    ]
    assert "%" not in on_a_terminal("read", document, "--pages", "1")
