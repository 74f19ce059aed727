import json
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from unscrawl.datasets.dataset import Dataset
from unscrawl.decoding.options import Options
from unscrawl.errors import NoHandwritingError
from unscrawl.inputs.frame import mapped
from unscrawl.inputs.sources import only_page
from unscrawl.page_maps import page_maps
from unscrawl.reading import survey
from unscrawl.reading.order import reading_order
from unscrawl.reading.segmentation import Segmentation
from unscrawl.reading.survey import surveyed
from unscrawl.synthesis.page_paper import drawing

LINES = ["2x+3=4a-b", r"y=\frac{a+b}{2x}-3", "c-d=a^{2}+4", r"\sqrt{x+2}=3b"]


@pytest.fixture(scope="module")
def page(picture):
    sheet = Image.new("L", (700, 720), 255)
    for n, latex in enumerate(LINES):
        sheet.paste(picture(latex, n), (60 + 15 * n, (40, 160, 370, 510)[n]))
    return sheet


def lines_of(result):
    return [line.latex for line in result.lines]


@pytest.mark.parametrize("degrees", [0, 90, 180, 270, 12, 348])
def test_a_page_is_read_whichever_way_it_is_turned(recognizer, page, degrees):
    turned = page.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    result = recognizer.read(turned)
    assert lines_of(result) == LINES
    assert abs((result.turn - degrees + 180) % 360 - 180) <= 3
    ink = np.asarray(turned) < 128
    for left, top, right, bottom in (line.box for line in result.lines):
        ink[int(top) - 6 : int(bottom) + 7, int(left) - 6 : int(right) + 7] = False
    assert ink.sum() < 30


@pytest.mark.parametrize(
    "latex", ["4a-b", "y=x^{2}", "a^{2}+4", "c=4a", "y=2x+4", "3a+4c", "a^{3}-c"]
)
def test_a_short_line_is_read_upside_down(recognizer, picture, latex):
    result = recognizer.read(picture(latex).rotate(180))
    assert (result.latex, result.turn) == (latex, 180)


def test_a_hard_line_is_not_turned_for_reading_as_fewer_glyphs(recognizer, data):
    hard = {"w111-04032", "w125-09755", "w169-03771", "w169-03773", "w169-03786", "w169-03796"}
    lines = Dataset(data / "notebook-lines.zip", "val")
    turns = [recognizer.read(s.content).turn for s in lines if s.name.removesuffix(".jpg") in hard]
    assert [round(turn / 90) % 4 for turn in turns] == [0] * len(hard)


def test_a_desk_and_a_drawing_add_nothing(recognizer, page):
    desk = Image.effect_noise((900, 900), 30).point(lambda level: level // 2)
    desk.paste(page, (90, 80))
    draw = ImageDraw.Draw(desk)
    draw.polygon([(560, 300), (760, 300), (700, 130)], outline=0, width=2)
    draw.ellipse((600, 550, 770, 720), outline=0, width=2)
    assert lines_of(recognizer.read(desk)) == LINES


def test_a_faint_pen_beside_a_dark_one_is_read(recognizer, picture):
    image = picture("2x+3=4a-b")
    pixels = np.array(ImageOps.expand(image, 20, 255))
    half = pixels[:, pixels.shape[1] // 2 :]
    half[:] = 255 - (255 - half) * 0.25
    assert recognizer.read(pixels).latex == "2x+3=4a-b"


def test_a_dark_screen_is_surveyed_as_its_negative(page):
    light, dark = (surveyed(only_page(sheet), 30) for sheet in (page, ImageOps.invert(page)))
    np.testing.assert_allclose(dark.maps.writing, light.maps.writing, atol=0.1)


def test_a_dark_screen_takes_no_more_passes_than_paper(page, monkeypatch):
    seen = []
    monkeypatch.setattr(survey, "page_maps", lambda grey, **_: seen.append(grey) or page_maps(grey))
    surveyed(only_page(page), 30)
    passes = len(seen)
    surveyed(only_page(ImageOps.invert(page)), 30)
    assert len(seen) == 2 * passes


@pytest.mark.parametrize("degrees", [16, 344])
def test_a_tilted_crop_is_levelled(recognizer, picture, degrees):
    tilted = picture("2x+3=4a-b").rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=255)
    result = recognizer.read(tilted)
    assert result.latex == "2x+3=4a-b" and abs(result.turn - degrees) <= 4


def test_tall_parts_of_a_row_may_have_their_middles_apart():
    assert reading_order(np.array([(1, 0.6, 5, 3.2), (8, -0.5, 21, 2.3)])) == [[0, 1]]


def test_words_and_mathematics_come_as_markdown(recognizer, picture):
    sheet = Image.new("L", (760, 330), 255)
    font = ImageFont.load_default(34)
    ImageDraw.Draw(sheet).text((40, 30), "Solve the equation below", 0, font)
    sheet.paste(picture("2x+3=4a"), (120, 130))
    ImageDraw.Draw(sheet).text((40, 250), "Show your working", 0, font)
    markdown = "Solve the equation below\n\n$$2x+3=4a$$\n\nShow your working"
    assert recognizer.read(sheet).to("markdown") == markdown


def test_a_pin_keeps_its_place_on_a_page(recognizer, page):
    position = next(s.position for s in recognizer.read(page).symbols if s.latex == "c")
    pinned = recognizer.read(page, pins={position: "e"}, decoding="mask-predict")
    assert lines_of(pinned) == [latex.replace("c-d", "e-d") for latex in LINES]


def test_the_command_takes_a_region_and_pages(run, page, picture, tmp_path):
    path = tmp_path / "a-->b.tiff"
    picture("x").save(path, save_all=True, append_images=[page, page])
    done = run("read", path, "--pages", "2", "--region", "0,0,700,365", "--format", "markdown")
    name = f"{tmp_path}/a--&gt;b.tiff#page=2"
    assert done.stdout == f"<!-- {name} -->\n\n$${LINES[0]}$$\n\n$${LINES[1]}$$\n\n"
    answer = json.loads(run("read", path, "--pages", "3", "--json").stdout)
    assert [line["markdown"] for line in answer["lines"]] == [f"$${latex}$$" for latex in LINES]
    assert "no page 4" in run("read", path, "--pages", "2-4").stderr
    assert "such as 1,3-5" in run("read", path, "--pages", "3-1").stderr


def test_pages_are_scored(run, page, tmp_path):
    page.save(tmp_path / "one.png")
    truths = {"one": f"Two words ${LINES[0]}$ $${LINES[1]}.$$ $a+b+c$", "lost": "$x+y$"}
    records = (json.dumps({"name": name, "markdown": text}) for name, text in truths.items())
    (tmp_path / "pages.jsonl").write_text("\n".join(records))
    figures = json.loads(
        run("evaluate", tmp_path, "--json", "--report", tmp_path / "r.html").stdout
    )
    assert (figures["formulas"]["count"], figures["formulas"]["of"]) == (2, 4)
    assert (figures["words_f1"], list(figures["problems"])) == (0, ["lost"])
    assert figures["length"] == round(34 / 28, 2)
    assert "data:image/jpeg" in (tmp_path / "r.html").read_text()


def row(left, right, y):
    return [left, y, right, y + 1]


def test_columns_are_read_in_turn_under_a_heading():
    columns = [row(left, left + 8, y) for y in (3, 5, 7) for left in (0, 12)]
    boxes = np.array([row(0, 20, 0), *columns, row(0, 20, 10)], float)
    assert reading_order(boxes) == [[0], [1], [3], [5], [2], [4], [6], [7]]


def test_equation_numbers_stay_with_their_lines():
    boxes = np.array([box for y in (0, 2, 4) for box in (row(20, 22, y), row(0, 9, y + 0.2))])
    assert reading_order(boxes) == [[1, 0], [3, 2], [5, 4]]


def test_print_is_told_and_strokes_are_never_print(recognizer, examples):
    sheet = Image.new("L", (500, 90), 255)
    ImageDraw.Draw(sheet).text((30, 25), "Solve the equation below", 0, ImageFont.load_default(34))
    sources = [("", sheet), ("", examples / "integral.json"), ("", examples / "system.inkml")]
    results = recognizer.read_named(sources, Options(tell_print=True))
    assert [result.printed for result in results] == [True, False, False]


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_page_maps_back_to_its_own_pixels(turns):
    pixels = np.full((40, 70), 255, np.uint8)
    pixels[12, 50] = 0
    turned, to_source = only_page(pixels).within((30, 5, 65, 30)).turned(turns)
    grey, frame, _ = turned.overview
    np.testing.assert_array_equal(grey, np.rot90(pixels[5:30, 30:65], -turns))
    dot = frame.undo(np.argwhere(grey == 0)[:, ::-1] + 0.5)
    assert mapped(to_source, dot).tolist() == [[50.5, 12.5]]


def test_a_faint_last_term_is_not_left_out(recognizer, picture):
    dark, faint = np.asarray(picture("2x+3=4a-b+3c-")), np.asarray(picture("2d"))
    sheet = np.full((130, dark.shape[1] + faint.shape[1] + 40), 255, np.uint8)
    sheet[25:, 20:][: len(dark), : dark.shape[1]] = dark
    sheet[25:, 15 + dark.shape[1] :][: len(faint), : faint.shape[1]] = 255 - (255 - faint) * 0.3
    assert recognizer.read(sheet).latex == "2x+3=4a-b+3c-2d"


def test_the_cut_neighbours_of_a_cropped_line_are_not_read(recognizer, picture):
    sheet = Image.new("L", (520, 150), 255)
    for latex, top in [("y+3a=c-2x+4b", -30), ("2x+3=4a-b", 35), ("c-d=3x+2y-4", 108)]:
        line = picture(latex)
        sheet.paste(0, (20, top), ImageOps.invert(line))
    result = recognizer.read(sheet)
    assert result.latex == "2x+3=4a-b"


def test_a_long_line_that_touches_the_edge_is_no_neighbour(picture):
    line = picture(r"y=\frac{2x+3-4a+b}{3a+4c-2x+3b-4a+2c}")
    line = line.crop(ImageOps.invert(line).getbbox())
    sheet = Image.new("L", (line.width + 40, 2 * line.height + 60), 255)
    for top in (20, line.height + 68):
        sheet.paste(line, (20, top))
    rows = Segmentation(surveyed(only_page(sheet), 30), None).rows
    assert [segment.at_edge for row in rows for segment in row] == [False, False]


def test_a_doodle_is_not_turned_into_a_letter(recognizer):
    rng, confident = np.random.default_rng(0), 0
    for _ in range(6):
        with suppress(NoHandwritingError):
            result = recognizer.read(255 - np.pad(drawing(300, 220, rng), 30))
            confident += result.confidence > 0.3
    assert not confident


def test_the_readme_shows_what_its_page_gives(recognizer, examples):
    paragraphs = recognizer.read(examples / "page.jpg").to("markdown").split("\n\n")
    shown = " | " + "<br><br>".join(f"`{paragraph}`" for paragraph in paragraphs) + " |"
    assert shown in (examples.parent / "README.md").read_text()
