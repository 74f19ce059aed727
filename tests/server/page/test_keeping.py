"""Nothing typed, pinned or drawn is lost, and nothing stale is copied."""

import numpy as np
from PIL import Image
from playwright.sync_api import expect
from server.page.acting import (
    OTHER_DEVICE,
    box_of,
    clipboard,
    drag,
    each_stroke_an_x,
    press,
    read_by,
    shows,
    slash,
    within,
)

COPIES = "#copies button:enabled, #exporting button:enabled"


def choose_y(page, n=0):
    page.locator("#doubts button").nth(n).click()
    page.locator("#choices").get_by_title("y").click()


def test_a_choice_stays_with_its_ink_until_that_is_erased(visit):
    page = read_by(visit())
    slash(page, 200)
    choose_y(page)
    shows(page, "y")
    slash(page, 100)
    shows(page, "xy")
    slash(page, 300)
    shows(page, "xyx")
    page.locator("#doubts [aria-pressed=true]").click()
    press(page, "Unpin")
    shows(page, "xxx")
    press(page, "Undo")
    shows(page, "xyx")
    for tool in ("Erase", "Pen"):
        press(page, tool)
        slash(page, 200)
    shows(page, "xxx")


def test_a_choice_for_one_of_two_symbols_that_share_a_box(visit):
    page = read_by(visit(), lambda route: each_stroke_an_x(route, symbols_a_stroke=2))
    slash(page, 200)
    choose_y(page, 1)
    shows(page, "xy")
    slash(page, 100)
    shows(page, "xxxy")


def test_a_tap_on_a_doubt_offers_its_alternatives_or_the_dot(visit):
    page = read_by(visit())
    slash(page, 200)
    middle = within(page, "#marks rect", [(0.5, 0.5)])
    drag(page, middle)
    expect(page.locator("#choices button")).to_have_text(["x50%", "y40%", "Draw a dot"])
    expect(page.locator("#ink path")).to_have_count(1)
    press(page, "Draw a dot")
    shows(page, "xx")
    drag(page, middle + np.array([200, 0]))
    shows(page, "xxx")


def test_every_edit_has_a_way_back(visit):
    page = read_by(visit())
    for n, edit in enumerate(["a^2", "b^2"], 1):
        page.locator("#latex").fill(edit)
        slash(page, 100 * n)
        shows(page, "x" * n)
    expect(page.locator("#edits code")).to_have_text(["b^2", "a^2"])
    page.get_by_role("button", name="Restore").last.click()
    shows(page, "a^2")
    press(page, "Typst")
    expect(page.locator("#notice")).to_have_text("Copied Typst")
    assert clipboard(page) == "a^2"
    press(page, "Use the reading")
    shows(page, "xx")
    expect(page.locator("#edits code")).to_have_text(["a^2", "b^2"])


def test_an_edit_outlasts_a_blank_picture(visit, tmp_path):
    Image.new("L", (200, 100), 255).save(tmp_path / "blank.png")
    page = visit()
    page.locator("#latex").fill("a^2")
    page.locator("#file").set_input_files(tmp_path / "blank.png")
    expect(page.locator("#status")).to_have_text("no handwriting found")
    press(page, "1: Drawing")
    shows(page, "a^2")


def test_nothing_is_copied_while_a_read_is_under_way_or_has_failed(visit):
    page, held = read_by(visit()), []
    slash(page, 100)
    expect(page.locator(COPIES)).to_have_count(8)
    page.route("**/api/read*", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/read*"):
        slash(page, 200)
    expect(page.locator("#status")).to_have_text("Reading…")
    expect(page.locator("#answer")).to_have_attribute("aria-busy", "true")
    expect(page.locator(COPIES)).to_have_count(0)
    held[0].abort()
    expect(page.locator("#status")).to_have_text("The server does not answer.")
    shows(page, "")
    expect(page.locator(COPIES)).to_have_count(0)
    press(page, "Try again")
    shows(page, "xx")
    page.route("**/api/convert", lambda route: None)
    page.locator("#latex").fill("a")
    expect(page.locator(COPIES)).to_have_count(0)


def test_a_reload_and_another_tab_have_all_the_work(visit):
    page = read_by(visit())
    slash(page, 200)
    choose_y(page)
    page.locator("#latex").fill("a^2")
    slash(page, 100)
    ink = box_of(page, "#ink")
    page.reload()
    shows(page, "xy")
    expect(page.locator("#edits code")).to_have_text("a^2")
    assert np.allclose(box_of(page, "#ink"), ink)

    other = page.context.new_page()
    other.goto(page.url)
    shows(other, "xy")
    slash(other, 300)
    shows(page, "xyx")
    slash(page, 400)
    other.reload()
    shows(other, "xyxx")

    press(other, "Clear")
    other.reload()
    expect(other.locator("#edits code")).to_have_text("a^2")
    expect(other.locator("#ink path")).to_have_count(0)


def test_a_browser_without_storage_says_so_and_still_reads(visit):
    page = read_by(visit())
    page.add_init_script("delete window.indexedDB")
    page.reload()
    expect(page.locator("#failures")).to_contain_text("cannot keep the document")
    slash(page, 100)
    shows(page, "x")


def test_from_another_device_the_key_is_asked_for_and_copy_works(visit, keyed_url, labelled):
    page = visit(server=keyed_url.replace("127.0.0.1", OTHER_DEVICE))
    assert page.evaluate("navigator.clipboard") is None
    page.locator("#file").set_input_files(labelled / "0.png")
    for prompt, key in (
        ("This server needs its key", "wrong é"),
        ("That is not the key", "sesame"),
    ):
        page.get_by_label(prompt).fill(key)
        page.keyboard.press("Enter")
    shows(page, "2x+3=4")
    page.locator("#copy-all").click()
    expect(page.locator("#notice")).to_have_text("Copied the document as .md")
    page.locator("#latex").press("Control+a")
    page.keyboard.press("Control+v")
    expect(page.locator("#latex")).to_have_value("$$2x+3=4$$\n")
    page.locator("#latex").fill("a^2+1")
    press(page, "Typst")
    page.locator("#latex").press("Control+a")
    page.keyboard.press("Control+v")
    expect(page.locator("#latex")).to_have_value("a^2 + 1")
