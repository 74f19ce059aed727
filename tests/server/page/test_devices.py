"""Pen, touch and camera input, in Chromium and in Firefox."""

import shutil

import numpy as np
import pytest
from handwriting import neat_ink
from PIL import ExifTags, Image
from server.page.devices import Chromium, running_firefox, until

FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not FIREFOX:
        pytest.skip("Firefox is not installed")
    with running_firefox(FIREFOX, tmp_path_factory.mktemp("profile")) as running:
        yield running


@pytest.fixture(params=["chromium", "firefox"])
def device(request, url):
    if request.param == "chromium":
        return Chromium(request.getfixturevalue("visit")(has_touch=True))
    running = request.getfixturevalue("firefox")
    running.visit(url)
    return running


def get(device, selector, attribute):
    return device.evaluate(f"document.querySelector('{selector}').{attribute}")


def corners(device, selector):
    box = get(device, selector, "getBoundingClientRect().toJSON()")
    return np.array([(box["left"], box["top"]), (box["right"], box["bottom"])])


def shows(device, latex):
    until(lambda: get(device, "#latex", "value") == latex)


def trace(device, pointer, points):
    device.down(pointer, *points[0])
    for point in points[1:]:
        device.move(pointer, *point)
    device.up(pointer)


def write(device, pointer, ink):
    shift = corners(device, "#stage")[0] + 40 - np.concatenate(ink.strokes).min(0)
    for stroke in ink.strokes:
        trace(device, pointer, stroke + shift)


def test_a_finger_writes_and_two_move_the_view(device, bank):
    ink = neat_ink("x+2", bank)
    write(device, "finger", ink)
    shows(device, "x+2")
    before, (x, y) = corners(device, "#ink"), corners(device, "#stage").mean(0).round()
    device.down("thumb", x - 50, y)
    device.down("finger", x + 50, y)
    device.move("thumb", x - 100, y + 20)
    device.move("finger", x + 100, y + 20)
    device.up("thumb")
    device.up("finger")
    middle = (before.mean(0) - (x, y)) * 2 + (x, y + 20)
    until(lambda: np.allclose(corners(device, "#ink").mean(0), middle, atol=3))
    assert get(device, "#ink", "childElementCount") == len(ink.strokes)


def test_the_pen_wins_over_a_palm(device, bank):
    ink, (x, y) = neat_ink("x+2", bank), corners(device, "#stage").mean(0)
    device.down("palm", x, y)
    device.move("palm", x + 40, y + 40)
    write(device, "pen", ink)
    device.move("palm", x + 80, y)
    device.up("palm")
    trace(device, "palm", [(x, y), (x + 60, y + 60)])
    shows(device, "x+2")
    assert get(device, "#ink", "childElementCount") == len(ink.strokes)


def test_a_photograph_is_cropped_with_a_finger(device, two_formulas, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6  # As from a phone that was held upright.
    two_formulas.convert("RGB").rotate(90, expand=True).save(tmp_path / "photo.jpg", exif=exif)
    device.choose("#camera", tmp_path / "photo.jpg")
    until(lambda: get(device, "#picture", "childElementCount"))
    first, last = corners(device, "#picture")
    trace(device, "finger", first + (last - first) * [(0.5, 0.05), (0.8, 0.5), (0.98, 0.7)])
    shows(device, "3a-4")
