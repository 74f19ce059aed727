import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from PIL import Image


@pytest.fixture(scope="session")
def serving():
    """Starts a real server on a free port of the loopback address, and gives its URL."""

    @contextmanager
    def serving(*options):
        command = [sys.executable, "-m", "unscrawl", "serve", "--port", "0", *options]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                yield process.stderr.readline().split()[-1]
            finally:
                process.terminate()
            assert "Traceback" not in process.stderr.read()

    return serving


@pytest.fixture(scope="session")
def url(serving):
    with serving("--allow-origin", "https://notes.example") as address:
        yield address


@pytest.fixture(scope="module")
def client(url):
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture(scope="session")
def keyed_url(serving):
    with serving("--key", "sesame") as address:
        yield address


@pytest.fixture(scope="session")
def pdf(picture, tmp_path_factory):
    """Three pages, of which the second is blank."""
    path = tmp_path_factory.mktemp("pdf") / "three.pdf"
    others = [Image.new("L", (200, 100), 255), picture("3a-4")]
    picture("2x+3=4").save(path, save_all=True, append_images=others)
    return path


@pytest.fixture(scope="session")
def two_formulas(picture):
    """x+2 in the left half, and 3a-4 in the right."""
    sheet = Image.new("L", (600, 200), 255)
    sheet.paste(picture("x+2"), (20, 70))
    sheet.paste(picture("3a-4"), (380, 70))
    return sheet
