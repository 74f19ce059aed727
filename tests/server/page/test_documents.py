"""Several pages, their lines, and the whole as a file."""

from urllib.parse import parse_qs, urlsplit

import docx
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from server.page.acting import (
    box_of,
    clipboard,
    drag,
    line,
    press,
    read_by,
    reading,
    shows,
    slash,
    within,
)

LINES = [
    line("Let $x>0$.", [20, 20, 300, 60]),
    line(r"$$\frac{x}{2}=1$$", [20, 120, 300, 180], confidence=0.1),
    line(r"So \<b\>two\</b\>.", [20, 320, 300, 360]),
]
PAGE = reading("x", lines=LINES, unread=[[20, 220, 300, 260]])


def copied_document(page):
    page.locator("#copy-all").click()
    expect(page.locator("#notice")).to_contain_text("Copied the document")
    return clipboard(page)


def correct(page, n, text):
    page.locator(f"#line-{n}").click()
    page.locator("#correction").fill(text)
    page.keyboard.press("Enter")


@pytest.fixture
def lined(visit, tmp_path):
    """The page with a picture that has been read as three lines and some unread writing."""
    Image.new("L", (400, 400), 255).save(tmp_path / "notes.png")
    page = read_by(visit(), lambda route: route.fulfill(json=PAGE))
    page.locator("#file").set_input_files(tmp_path / "notes.png")
    expect(page.locator("#lines mfrac")).to_be_visible()
    return page


def test_every_page_of_every_file_is_read(visit, pdf, labelled, tmp_path):
    (tmp_path / "junk.png").write_text("junk")
    page = visit()
    page.locator("#file").set_input_files([pdf, tmp_path / "junk.png", labelled / "2.png"])
    expect(page.locator("#tally")).to_have_text("4 pages")
    expect(page.locator("#thumbnails small")).to_have_text(["1", "2 blank", "3", "4"])
    expect(page.locator("#thumbnails img")).to_have_count(4)
    expect(page.locator("#failures")).to_contain_text("junk.png: not a picture")
    shows(page, "2x+3=4")
    press(page, "3: three.pdf, page 3")
    shows(page, "3a-4")
    press(page, "Move the page later")
    assert copied_document(page) == "$$2x+3=4$$\n\n$$x^{2}-y$$\n\n$$3a-4$$\n"
    for action, left in (("Remove page", 3), ("New document", 0), ("Undo", 3)):
        press(page, action)
        expect(page.locator("#thumbnails img")).to_have_count(left)


def test_a_long_file_shows_progress_and_can_be_cancelled_and_resumed(visit, tmp_path):
    sheets = [Image.new("L", (60, 60), 255) for _ in range(10)]
    sheets[0].save(tmp_path / "ten.tiff", save_all=True, append_images=sheets[1:])
    page, asked = visit(), []

    def all_but_the_third(route):
        asked.append(route)
        if len(asked) != 3:
            route.fulfill(json=reading("x"))

    read_by(page, all_but_the_third)
    with page.expect_request(lambda r: len(asked) == 2 and "api/read" in r.url):
        page.locator("#file").set_input_files(tmp_path / "ten.tiff")
    expect(page.locator("#tally")).to_have_text("2 of 10 read")
    expect(page.locator("#progress")).to_have_js_property("position", 0.2)
    expect(page.locator("#download")).to_be_disabled()
    with page.expect_event("requestfailed", lambda request: "api/read" in request.url):
        press(page, "Cancel")
    assert copied_document(page) == "$$x$$\n\n$$x$$\n"
    expect(page.locator("#notice")).to_contain_text("It lacks 8 pages")
    page.reload()
    expect(page.locator("#tally")).to_have_text("10 pages, 8 not read")
    assert len(asked) == 3
    press(page, "Read the rest")
    expect(page.locator("#tally")).to_have_text("10 pages")
    expect(page.locator("#thumbnails img")).to_have_count(10)
    assert len(asked) == 11


def test_a_line_and_its_ink_point_at_each_other(lined):
    page = lined
    assert box_of(page, "#stage")[1, 0] < box_of(page, "#lines")[0, 0]
    expect(page.locator("#lines .doubtful small")).to_have_text(["check, 10%", "not read"])
    page.locator("#line-1").hover()
    ink = within(page, "#picture", np.reshape(LINES[1]["box"], (2, 2)) / 400)
    assert np.allclose(box_of(page, "#pointed rect"), ink, atol=10)
    last = within(page, "#picture", [(0.4, 0.85)])
    page.mouse.move(*last[0])
    expect(page.locator("#lines .pointed")).to_have_text("So <b>two</b>.")
    drag(page, last)
    expect(page.locator("#correction")).to_be_focused()
    expect(page.locator("#correction")).to_have_value(LINES[2]["markdown"])


def test_corrections_are_shown_kept_copied_and_downloaded(lined):
    page = lined
    correct(page, 1, "$$x^{$$")
    expect(page.locator("#line-1")).to_have_text("$$x^{$$missing }")
    correct(page, 1, r"$$\sqrt{x}=1$$")
    correct(page, 2, "Hence <img src=x>")
    page.get_by_label("Right").fill("90")
    page.reload()
    expect(page.locator("#lines msqrt")).to_be_visible()
    expect(page.locator("#line-2 span")).to_have_text("Hence <img src=x>")
    expect(page.locator("#lines img, #lines b, #lines .doubtful")).to_have_count(0)
    prose = "Hence \\<img src=x\\>\n\nSo \\<b\\>two\\</b\\>.\n"
    assert copied_document(page) == "Let $x>0$.\n\n$$\\sqrt{x}=1$$\n\n" + prose
    press(page, "LaTeX")
    expect(page.locator("#notice")).to_have_text("Copied LaTeX")
    assert r"\sqrt{x}" in clipboard(page)

    files = {}
    for kind in ("md", "tex", "typ", "docx"):
        page.get_by_label("Document", exact=True).select_option(kind)
        with page.expect_download() as download:
            press(page, "Download")
        assert download.value.suggested_filename == f"notes.{kind}"
        files[kind] = download.value.path()
    assert files["md"].read_text().endswith(prose)
    assert r"\[\sqrt{x}=1\]" in files["tex"].read_text()
    assert "$ sqrt(x) = 1 $" in files["typ"].read_text()
    assert docx.Document(files["docx"]).paragraphs[2].text == "Hence <img src=x>"


def test_a_choice_on_a_page_leaves_the_decoding_of_other_lines_alone(lined):
    page, rival = lined, {"latex": "y", "confidence": 0.4}
    doubt = {"latex": "x", "confidence": 0.5, "box": [30, 125, 70, 150], "position": 10_000}
    answer = PAGE | {"symbols": [doubt | {"alternatives": [rival]}]}
    read_by(page, lambda route: route.fulfill(json=answer))
    page.get_by_label("Right").fill("90")
    page.locator("#line-1").click()
    drag(page, within(page, "#marks rect", [(0.5, 0.5)]))
    with page.expect_request("**/api/read*") as asked:
        page.locator("#choices").get_by_title("y").click()
    query = parse_qs(urlsplit(asked.value.url).query)
    assert (query["pins"], "decoding" in query) == (['{"10000":"y"}'], False)


def test_a_correction_of_ink_that_has_changed_can_be_restored(visit):
    def second_line_counts_strokes(route):
        count = line(f"$${len(route.request.post_data_json)}$$", LINES[1]["box"])
        route.fulfill(json=reading("x", lines=[LINES[0], count]))

    page = read_by(visit(), second_line_counts_strokes)
    slash(page, 400)
    correct(page, 0, "first")
    correct(page, 1, "second")
    slash(page, 500)
    expect(page.locator("#lines li > button > span")).to_have_text(["first", "2"])
    press(page, "Restore")
    expect(page.locator("#lines li > button > span")).to_have_text(["first", "second"])
