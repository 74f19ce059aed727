import subprocess
import sys
from pathlib import Path

import pytest
from handwriting import glyph_bank, neat_ink
from hypothesis import HealthCheck, settings
from PIL import Image

import unscrawl

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not here")
    return folder


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def bank(tmp_path_factory):
    return glyph_bank(tmp_path_factory.mktemp("glyphs"))


@pytest.fixture(scope="session")
def picture(bank):
    """A function from LaTeX to a PIL image of it, handwritten."""
    return lambda latex, seed=0: Image.fromarray(neat_ink(latex, bank, seed).drawn()[0])


@pytest.fixture(scope="session")
def recognizer():
    return unscrawl.Recognizer.load()


@pytest.fixture(scope="session")
def labelled(picture, tmp_path_factory):
    """A folder of pictures with a label file."""
    folder = tmp_path_factory.mktemp("labelled")
    labels = ["2x+3=4", r"\frac{a+b}{2}", "x^{2}-y", r"\sqrt{3}+1"]
    for n, label in enumerate(labels):
        picture(label).save(folder / f"{n}.png")
    (folder / "labels.txt").write_text("".join(f"{n}.png\t{t}\n" for n, t in enumerate(labels)))
    return folder


@pytest.fixture(scope="session")
def run():
    """Runs the command line."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "unscrawl", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, timeout=600, **options)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr
        return done

    return run
