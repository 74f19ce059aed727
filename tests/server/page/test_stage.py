"""Erasing, moving the view, and pictures."""

import io

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps
from playwright.sync_api import expect
from server.page.acting import box_of, drag, is_on_stage, press, read_by, shows, slash, within


def test_a_quick_swipe_erases_and_undo_has_a_redo(visit):
    page = read_by(visit())
    slash(page, 200)
    slash(page, 600)
    press(page, "Erase")
    drag(page, box_of(page, "#stage")[0] + np.array([(50, 65), (400, 65)]))
    shows(page, "x")
    for keys, latex in (
        ("Control+z", "xx"),
        ("Control+Shift+z", "x"),
        ("c", ""),
        ("Control+z", "x"),
    ):
        page.keyboard.press(keys)
        shows(page, latex)


def test_the_view_moves_by_mouse_and_keys(visit):
    page = read_by(visit())
    slash(page, 200)
    middle = within(page, "#stage", (0.5, 0.5))

    def change(action):
        """How far the ink's corner moves, and how much it grows."""
        script = "ink => { const m = ink.getScreenCTM(); return [m.e, m.f, m.a] }"
        before = np.array(page.locator("#ink").evaluate(script))
        action()
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        after = np.array(page.locator("#ink").evaluate(script))
        return (after - before)[:2].round().tolist(), round(after[2] / before[2], 2)

    def zoom_by_wheel():
        page.keyboard.down("Control")
        page.mouse.wheel(0, -100)
        page.keyboard.up("Control")

    assert change(lambda: page.keyboard.press("ArrowRight")) == ([-60, 0], 1)
    assert change(lambda: page.mouse.wheel(0, 20)) == ([0, -20], 1)
    assert change(lambda: drag(page, [middle, middle - 30], "middle")) == ([-30, -30], 1)
    press(page, "Move")
    assert change(lambda: drag(page, [middle, middle + np.array([-500, 0])])) == ([-500, 0], 1)
    assert change(zoom_by_wheel)[1] > 1
    assert change(lambda: page.keyboard.press("-"))[1] == 0.8
    press(page, "Pen")
    slash(page, 1100)
    shows(page, "xx")
    drawn = box_of(page, "#ink path >> nth=1").mean(0) - box_of(page, "#stage")[0]
    assert drawn == pytest.approx([1115, 65], abs=0.5)
    assert not is_on_stage(page, "#ink")
    page.keyboard.press("0")
    assert is_on_stage(page, "#ink")


def test_ink_stays_in_reach_when_a_phone_is_turned(visit):
    page = read_by(visit(viewport={"width": 740, "height": 360}, is_mobile=True))
    slash(page, 20)
    slash(page, 600)
    page.set_viewport_size({"width": 360, "height": 740})
    expect(page.locator("#ink path").last).to_be_in_viewport(ratio=1)
    assert is_on_stage(page, "#ink")


@pytest.mark.parametrize("name", ["page.png", "page.tiff", "page.webp"])
def test_open_and_crop_a_picture(visit, two_formulas, tmp_path, name):
    if name == "page.webp":  # Stored on its side, with a turn that browsers ignore.
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = 6
        two_formulas.rotate(90, expand=True).save(tmp_path / name, exif=exif, lossless=True)
    else:
        two_formulas.save(tmp_path / name)
    page = visit()
    page.locator("#file").set_input_files(tmp_path / name)
    page.get_by_label("Right").fill("50")
    shows(page, "x+2")
    drag(page, within(page, "#picture", [(0.5, 0.05), (0.99, 0.95)]))
    shows(page, "3a-4")


def test_a_picture_is_turned_zoomed_cropped_and_made_whole(visit, two_formulas, tmp_path):
    # Scaled, so that the picture on the stage is smaller than the file.
    two_formulas.resize((3600, 1200)).rotate(90, expand=True).save(tmp_path / "side.png")
    page = visit()
    page.locator("#file").set_input_files(tmp_path / "side.png")
    press(page, "Turn")
    width, height = np.ptp(box_of(page, "#picture"), axis=0)
    assert width == pytest.approx(3 * height, rel=0.01)
    press(page, "Zoom out")
    drag(page, within(page, "#picture", [(0.5, 0.05), (0.99, 0.95)]))
    shows(page, "3a-4")
    expect(page.get_by_label("Left")).to_have_value("50")
    with page.expect_request(lambda r: "api/read" in r.url and "region" not in r.url):
        press(page, "Uncrop")
    expect(page.get_by_label("Left")).to_have_value("0")
    press(page, "Undo")
    page.reload()
    expect(page.get_by_label("Left")).to_have_value("50")
    shows(page, "3a-4")


def test_black_ink_on_nothing_is_seen_in_the_dark(visit, picture, tmp_path):
    alpha = ImageOps.invert(picture("x+2"))
    Image.merge("LA", [Image.new("L", alpha.size), alpha]).save(tmp_path / "clear.png")
    page = visit(color_scheme="dark")
    page.locator("#file").set_input_files(tmp_path / "clear.png")
    shows(page, "x+2")
    seen = np.asarray(Image.open(io.BytesIO(page.locator("#picture").screenshot())).convert("L"))
    assert np.median(seen) > 240
    assert (seen < 80).mean() > 0.01
