import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner
from handwriting import glyph_file
from PIL import Image, ImageGrab

from unscrawl.cli import app


def test_one_input_prints_the_bare_formula(run, labelled):
    assert run("read", labelled / "0.png").stdout == "2x+3=4\n"
    piped = run("read", "-", "--format", "typst", input=(labelled / "1.png").read_bytes())
    assert piped.stdout == "frac(a + b, 2)\n"


def test_a_folder_with_awkward_names(run, labelled, tmp_path):
    (tmp_path / "mes équations").mkdir()
    shutil.copy(labelled / "0.png", tmp_path / "mes équations" / "n° 1.PNG")
    shutil.copy(labelled / "2.png", tmp_path / "two\nlines\x1b.png")
    (tmp_path / "notes.txt").write_text("not read")
    done = run("read", ".", cwd=tmp_path)
    assert done.stdout == "two\\nlines\\x1b.png\tx^{2}-y\nmes équations/n° 1.PNG\t2x+3=4\n"
    assert done.returncode == 0


def test_each_bad_file_gets_a_line_and_stops_nothing(run, labelled, tmp_path):
    good = (labelled / "0.png").read_bytes()
    files = {
        "empty.png": b"",
        "cut.png": good[: len(good) // 2],
        "text.png": b"hello",
        "good.png": good,
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    done = run("read", "missing.png", *files, "--json", cwd=tmp_path)
    *bad, last = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 1
    assert [line.split(": ")[1] for line in done.stderr.splitlines()] == [b["source"] for b in bad]
    assert [set(line) for line in bad] == [{"source", "error"}] * 4
    assert set(last) == {"source", "latex", "confidence", "alternatives", "symbols"}
    assert [symbol["latex"] for symbol in last["symbols"]] == list("2x+3=4")


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("--format", "pdf"),
        ("--steps", "0"),
        ("--threads", "0"),
        ("--symbols", "crome"),
        ("--model", "none"),
    ],
)
def test_a_bad_option_is_one_line(run, labelled, option, value):
    done = run("read", labelled / "0.png", option, value)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)


def test_low_confidence_is_a_warning(run, picture, tmp_path):
    picture("2x+3=4a-b").rotate(115, expand=True, fillcolor=255).save(tmp_path / "turned.png")
    done = run("read", tmp_path / "turned.png")
    assert (done.returncode, "low confidence" in done.stderr) == (0, True)


def test_the_clipboard(monkeypatch, picture):
    monkeypatch.setattr(ImageGrab, "grabclipboard", lambda: picture("x+2"))
    assert CliRunner().invoke(app, ["read", "--clipboard"]).stdout == "x+2\n"
    monkeypatch.setattr(ImageGrab, "grabclipboard", lambda: None)
    assert "holds no picture" in CliRunner().invoke(app, ["read", "--clipboard"]).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on a process's data")
def test_limits_hold_under_a_memory_cap(tmp_path):
    Image.new("1", (12_000, 11_000)).save(tmp_path / "pixels.png")
    (tmp_path / "points.json").write_text(json.dumps([[[1, 2]] * 900_000]))
    with (tmp_path / "bytes.png").open("wb") as file:
        file.truncate(3_000_000_000)
    capped = ["sh", "-c", 'ulimit -d 700000; exec "$@"', "sh", sys.executable, "-m", "unscrawl"]
    done = subprocess.run(
        [*capped, "read", tmp_path, "--threads", "1"], capture_output=True, text=True
    )
    assert [("limit" in line) for line in done.stderr.splitlines()] == [True] * 3


def test_compare(run, tmp_path):
    done = run("compare", "-a+b=x", "-a+b=y", "--json", "--picture", tmp_path / "both.png")
    assert 0.6 < json.loads(done.stdout)["ims"] < 1
    assert (255, 170, 170) in {
        colour for _, colour in Image.open(tmp_path / "both.png").getcolors(99_999)
    }
    assert run("compare", "x", "x^").stderr == "unscrawl: the truth: missing argument of ^\n"


def test_sheet(run, tmp_path):
    (tmp_path / "f.txt").write_text("x^2+1\n")
    recipe = (
        f'output="o"\nsteps=1\nglyphs=["{glyph_file(tmp_path).name}"]\n[[data]]\nformulas="f.txt"'
    )
    (tmp_path / "r.toml").write_text(recipe)
    assert run("sheet", "r.toml", "sheet.png", cwd=tmp_path).returncode == 0
    assert Image.open(tmp_path / "sheet.png").getextrema() == (0, 255)
