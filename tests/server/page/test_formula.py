"""One formula on the page, in a real Chromium."""

import re

import numpy as np
import pytest
from handwriting import neat_ink
from playwright.sync_api import expect
from server.page.acting import drag, placed


def test_draw_erase_undo_and_copy(visit, bank):
    page = visit()
    strokes = placed(page, neat_ink("a+23", bank))
    for stroke in strokes:
        drag(page, stroke)
    expect(page.locator("#latex")).to_have_value("a+23")
    expect(page.locator("#typeset math")).to_be_visible()
    page.keyboard.press("e")
    drag(page, [strokes[-1][np.argmax(strokes[-1][:, 0])] + 6])
    expect(page.locator("#latex")).to_have_value("a+2")
    page.keyboard.press("Control+z")
    expect(page.locator("#latex")).to_have_value("a+23")
    page.get_by_role("button", name="Typst").click()
    expect(page.locator("#notice")).to_have_text("Copied Typst")
    assert page.evaluate("navigator.clipboard.readText()") == "a + 23"
    page.locator("#step").fill("0")
    expect(page.locator("#typeset")).to_have_text(re.compile("^(□.?){4}$"))
    expect(page.locator("#copies button:enabled")).to_have_count(0)


def test_a_finger_on_a_dark_phone(visit, bank):
    page = visit(
        viewport={"width": 360, "height": 720}, has_touch=True, is_mobile=True, color_scheme="dark"
    )
    session = page.context.new_cdp_session(page)
    for stroke in placed(page, neat_ink("a+2", bank)):
        for n, (x, y) in enumerate(stroke):
            kind = "touchMove" if n else "touchStart"
            session.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            )
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator("#latex")).to_have_value("a+2")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(19, 20, 23)")


@pytest.mark.parametrize(
    "event",
    ["new ClipboardEvent('paste', {clipboardData: d})", "new DragEvent('drop', {dataTransfer: d})"],
)
def test_paste_and_drop(visit, labelled, event):
    page = visit()
    script = f"""files => {{
        const d = new DataTransfer();
        for (const bytes of files) d.items.add(new File([new Uint8Array(bytes)], "a.png"));
        document.dispatchEvent({event})
    }}"""
    page.evaluate(script, [list((labelled / f"{n}.png").read_bytes()) for n in (0, 1)])
    expect(page.locator("#latex")).to_have_value("2x+3=4")
    expect(page.locator("#thumbnails img")).to_have_count(2)


def test_pinning_an_alternative_by_keyboard(visit, labelled):
    def with_a_doubt(route):
        answer = route.fetch(post_data=(labelled / "0.png").read_bytes()).json()
        doubt = {"confidence": 0.5, "alternatives": [{"latex": "z", "confidence": 0.4}]}
        answer["symbols"] = [answer["symbols"][0] | doubt]
        route.fulfill(json=answer)

    page = visit()
    page.route("**/api/read*", with_a_doubt, times=1)
    page.locator("#file").set_input_files(labelled / "0.png")
    expect(page.locator("#marks rect")).to_have_count(1)
    page.locator("#doubts button").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#latex")).to_have_value("zx+3=4")
    expect(page.locator("#marks .pinned")).to_have_count(1)


def test_edited_latex_is_typeset_and_stays_text(visit):
    page = visit()
    page.locator("#latex").fill(r"\frac{a}{b}<img src=x onerror=alert(1)>")
    expect(page.locator("#typeset mfrac")).to_be_visible()
    expect(page.locator("img")).to_have_count(0)
    expect(page.locator("#copies button:enabled")).to_have_count(6)
    page.locator("#latex").fill("x^{")
    expect(page.locator("#status")).to_have_text("missing }")


def test_the_api_page(visit, url):
    page = visit("docs")
    for name in ("POST /v3/text", "DELETE /v3/pdf/{pdf_id}"):
        expect(page.get_by_role("heading", name=name)).to_be_visible()
    endpoints = page.locator("section").count()
    expect(page.locator("section:has(pre.request):has(pre.answer)")).to_have_count(endpoints)
    expect(page.locator("pre.request").first).to_contain_text(f'curl "{url}api/read')
