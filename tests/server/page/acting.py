"""What a user does on the page, and readers whose answers do not depend on the weights."""

import json
from urllib.parse import parse_qs, urlsplit

import numpy as np
from playwright.sync_api import expect

from unscrawl.latex.typed import typed
from unscrawl.server.readings import possible_formats

OTHER_DEVICE = "desk.test"
"""A name for the test's own server that the browser does not trust as it does localhost."""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def shows(page, latex):
    expect(page.locator("#latex")).to_have_value(latex)
    expect(page.locator("#answer")).to_have_attribute("aria-busy", "false")


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def box_of(page, selector):
    """(2, 2): its corners in the window."""
    box = page.locator(selector).bounding_box()
    return np.array([[0, 0], [box["width"], box["height"]]]) + np.array([box["x"], box["y"]])


def within(page, selector, shares):
    first, last = box_of(page, selector)
    return first + np.multiply(shares, last - first)


def is_on_stage(page, selector):
    stage, box = box_of(page, "#stage"), box_of(page, selector)
    return bool((box[0] >= stage[0]).all() and (box[1] <= stage[1]).all())


def placed(page, ink):
    shift = box_of(page, "#stage")[0] + 40 - np.concatenate(ink.strokes).min(0)
    return [stroke + shift for stroke in ink.strokes]


def drag(page, points, button="left"):
    page.mouse.move(*points[0])
    page.mouse.down(button=button)
    for point in points[1:]:
        page.mouse.move(*point)
    page.mouse.up(button=button)


def slash(page, x):
    """Draws one stroke, `x` pixels from the stage's left."""
    drag(page, box_of(page, "#stage")[0] + np.array([(x, 90), (x + 30, 40)]))


def reading(latex, symbols=(), lines=(), unread=()):
    return {
        "confidence": 0.9,
        "symbols": list(symbols),
        "lines": list(lines) or [line(f"$${latex}$$", [0, 0, 9, 9])],
        "unread": list(unread),
        "formats": possible_formats(typed(latex)),
        "drafts": [],
        "characters": {},
    }


def line(markdown, box, confidence=0.9):
    return {"markdown": markdown, "box": box, "confidence": confidence}


def each_stroke_an_x(route, symbols_a_stroke=1):
    """From left to right. Each is doubtful, and could be a y."""
    pins = json.loads(parse_qs(urlsplit(route.request.url).query).get("pins", ["{}"])[0])
    boxes = sorted(
        [*np.min(s, 0).tolist(), *np.max(s, 0).tolist()] for s in route.request.post_data_json
    )
    doubt = {"confidence": 0.5, "alternatives": [{"latex": "y", "confidence": 0.4}]}
    symbols = [
        doubt | {"latex": pins.get(str(n), "x"), "box": box, "position": n}
        for n, box in enumerate(np.repeat(boxes, symbols_a_stroke, 0).tolist())
    ]
    route.fulfill(json=reading("".join(symbol["latex"] for symbol in symbols), symbols))


def read_by(page, reader=each_stroke_an_x):
    page.context.route("**/api/read*", lambda route: reader(route))
    return page
