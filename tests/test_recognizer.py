import io
import json
import pickle
import shutil
import subprocess
import sys
from itertools import count, islice

import numpy as np
import pytest
from PIL import Image, ImageSequence

import unscrawl
from unscrawl.errors import InputError, ModelError, OptionError
from unscrawl.model_folder import BUNDLED

EXAMPLES = {
    "quadratic.png": r"x=\frac{-b\pm\sqrt{b^{2}-4ac}}{2a}",
    "integral.json": r"\int_{0}^{1}x^{2}dx=\frac{1}{3}",
    "system.inkml": r"\begin{cases}2x+y=4 \\ x-3y=2\end{cases}",
}


@pytest.mark.parametrize("decoding", ["hybrid", "autoregressive", "mask-predict", "random"])
def test_the_examples(examples, decoding):
    assert {
        name: unscrawl.read(examples / name, decoding=decoding).latex for name in EXAMPLES
    } == EXAMPLES


def test_reading_does_not_import_torch(examples):
    code = "import sys, unscrawl; unscrawl.read(sys.argv[1]); print('torch' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code, examples / "quadratic.png"], capture_output=True
    )
    assert done.stdout.strip() == b"False"


@pytest.mark.parametrize("symbol", ["3", "a", "+", "="])
def test_a_single_symbol(recognizer, picture, symbol):
    assert recognizer.read(picture(symbol)).latex == symbol


def test_a_formula_of_150_symbols(recognizer, picture):
    latex = "+".join(rf"{n % 3 + 2}a-\frac{{b}}{{{n % 2 + 3}}}" for n in range(22))
    assert recognizer.read(picture(latex)).latex == latex


@pytest.mark.parametrize("lines", [2, 5, 12])
def test_no_line_is_lost(recognizer, picture, lines):
    rows = [rf"{n % 3 + 2}a+b=" + (r"\frac{3}{4}" if n % 4 == 1 else "4") for n in range(lines)]
    latex = r"\begin{aligned}" + r" \\ ".join(rows).replace("=", "&=") + r"\end{aligned}"
    assert recognizer.read(picture(latex)).latex == latex


def test_a_batch_gives_what_each_picture_gives_alone(recognizer, picture):
    pictures = [picture("2x+" * (n % 5) + "a^2", n) for n in range(20)]
    assert list(recognizer.read_many(pictures)) == [recognizer.read(p) for p in pictures]


@pytest.mark.parametrize("threads", [1, 2])
def test_a_source_may_be_reused_once_it_has_been_handed_over(picture, threads):
    formulas = ["x+2", "3a-4", "2y=4", "a+b"]
    pages = [Image.new("L", (250, 100), 255) for _ in formulas]
    for page, latex in zip(pages, formulas, strict=True):
        page.paste(picture(latex), (10, 10))
    tiff = io.BytesIO()
    pages[0].save(tiff, "TIFF", save_all=True, append_images=pages[1:])

    def sources():
        array, image = np.array(pages[0]), pages[0].copy()
        for page in pages:
            array[:] = page
            yield array
        for page in pages:
            image.paste(page)
            yield image
        with Image.open(tiff) as frames:
            yield from ImageSequence.Iterator(frames)

    results = unscrawl.Recognizer.load(threads=threads).read_many(sources())
    assert [result.latex for result in results] == formulas * 3


def test_read_many_is_lazy_and_stops_at_a_bad_input(recognizer, picture):
    image = picture("x+2")
    assert len(list(islice(recognizer.read_many(image for _ in count()), 3))) == 3
    results = recognizer.read_many([image, "absent.png"])
    assert next(results).latex == "x+2"
    with pytest.raises(InputError, match=r"absent\.png"):
        next(results)


@pytest.mark.parametrize("zoom", [1, 5])
def test_boxes_are_in_the_inputs_pixels(recognizer, picture, zoom):
    two = picture("2")
    page = Image.new("L", (700, 400), 255)
    page.paste(picture("a+"), (180, 200))
    page.paste(two, (260, 195))
    rows, columns = np.nonzero(np.asarray(two) < 128)
    expected = np.array(
        [columns.min() + 260, rows.min() + 195, columns.max() + 260, rows.max() + 195]
    )
    result = recognizer.read(page.resize((700 * zoom, 400 * zoom)))
    assert result.symbols[-1].latex == "2"
    assert np.abs(np.array(result.symbols[-1].box) / zoom - expected).max() < 6
    assert recognizer.read(page, region=(262, 150, 400, 300)).latex == "2"


def test_an_alphabet_and_pins_change_the_answer(recognizer, picture):
    image = picture("2x+3")
    limited = recognizer.read(image, symbols="2,3,y,+")
    assert set(limited.latex) <= set("23y+")
    assert limited.latex.endswith("+3")
    assert recognizer.read(image, pins={0: "z"}, decoding="mask-predict").latex == "zx+3"
    with pytest.raises(OptionError, match="no symbol"):
        recognizer.read(image, symbols=[r"\nonesuch"])


def test_an_alphabet_leaves_lines_apart(recognizer, picture):
    latex = r"\begin{aligned}2a+b&=4 \\ 3a+b&=4\end{aligned}"
    assert recognizer.read(picture(latex), symbols="2 3 4 a b + =").latex == latex


@pytest.mark.parametrize(
    ("pins", "reason"),
    [
        ({40: "x"}, "position 40"),
        ({-1: "x"}, "position -1"),
        ({10_000: "x"}, "position 10000"),
        ({0: r"\nonesuch"}, "no symbol"),
        ({0: ""}, "no symbol"),
        ({0: "&"}, "no symbol"),
        ({"0": "x"}, "whole numbers"),
        (["x"], "whole numbers"),
    ],
)
def test_a_pin_that_cannot_be_kept_is_an_error(recognizer, picture, pins, reason):
    with pytest.raises(OptionError, match=reason):
        recognizer.read(picture("2x+3"), pins=pins)


def test_a_result(recognizer, picture):
    result = recognizer.read(picture("x^{2}"))
    assert result._repr_latex_() == r"$\displaystyle x^{2}$"
    assert (result.drafts[0], result.drafts[-1]) == (r"\square\square", "x^{2}")
    assert result.confidence + sum(a.confidence for a in result.alternatives) <= 1.001
    assert pickle.loads(pickle.dumps(result)) == result


def test_the_bundled_model_is_small():
    assert sum(file.stat().st_size for file in BUNDLED.iterdir()) < 20_000_000


def test_a_damaged_or_newer_model_is_refused(tmp_path, picture):
    folder = shutil.copytree(BUNDLED, tmp_path / "model")
    (folder / "weights.safetensors").write_bytes(b"short")
    with pytest.raises(ModelError, match=r"weights\.safetensors: damaged"):
        unscrawl.Recognizer.load(folder).read(picture("x"))
    (folder / "manifest.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(ModelError, match="upgrade"):
        unscrawl.Recognizer.load(folder)
    with pytest.raises(ModelError, match="not a model folder"):
        unscrawl.Recognizer.load(tmp_path)


def test_a_thread_may_first_read_after_the_main_one_has_ended(labelled):
    code = """
import sys, threading
from unscrawl import read
def work():
    threading.main_thread().join()
    print(read(sys.argv[1]))
threading.Thread(target=work).start()
"""
    printed = subprocess.check_output([sys.executable, "-c", code, labelled / "0.png"], text=True)
    assert printed == "2x+3=4\n"
