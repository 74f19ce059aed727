"""Files of several pages, turns and previews, over HTTP."""

import base64
import io
import json

import numpy as np
import pytest
from forms import saved
from PIL import ExifTags, Image


def shown(page):
    return Image.open(io.BytesIO(base64.b64decode(page["picture"].partition(",")[2])))


def test_pages_gives_what_python_does(client, recognizer, pdf):
    def read(pages):
        query = {"pages": pages, "format": "markdown"}
        return client.post("api/read", content=pdf.read_bytes(), params=query).json()

    first, blank, last = read("all")["pages"]
    assert (first["page"], first["markdown"]) == (1, "$$2x+3=4$$")
    assert (blank["page"], blank["error_info"]["id"]) == (2, "image_no_content")
    own = json.loads(json.dumps(recognizer.read(pdf, page=3).as_dict()))
    assert last | {"source": str(pdf)} == own | {"page": 3, "markdown": "$$3a-4$$"}
    assert read("2-3")["pages"] == [blank, last]
    assert read("3-4")["error"] == "has no page 4; its last is 3"


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_turned_picture_keeps_its_own_coordinates(client, two_formulas, turn):
    def read(half, **query):
        """`half` is a mask of the region."""
        query["region"] = ",".join(map(str, half.getbbox()))
        picture = two_formulas.rotate(query.get("turn", 0), expand=True)
        return client.post("api/read", content=saved(picture), params=query).json()

    def mask(box):
        image = Image.new("1", two_formulas.size)
        image.paste(1, tuple(map(round, box)))
        return image

    right = mask((300, 20, 600, 200))
    upright, turned = read(right), read(right.rotate(turn, expand=True), turn=turn)
    assert (turned["latex"], turned["turn"]) == ("3a-4", turn)
    for key in ("symbols", "lines"):
        expected = mask(upright[key][0]["box"]).rotate(turn, expand=True).getbbox()
        assert turned[key][0]["box"] == pytest.approx(expected, abs=1)


def test_previews_come_in_batches(client, pdf):
    answer = client.post("api/pages?first=2&most=8", content=pdf.read_bytes()).json()
    assert (answer["count"], [page["page"] for page in answer["pages"]]) == (3, [2, 3])
    blank = answer["pages"][0]
    assert (blank["box"], list(shown(blank).size)) == ([0, 0, 200, 100], blank["size"])
    assert client.post("api/pages?most=9", content=pdf.read_bytes()).status_code == 400


def test_a_preview_keeps_colour_and_is_turned_as_exif_says(client):
    image, exif = Image.new("RGB", (40, 20), "white"), Image.Exif()
    image.paste("red", (0, 0, 20, 20))
    exif[ExifTags.Base.Orientation] = 6
    image.save(file := io.BytesIO(), "WEBP", exif=exif, lossless=True)
    [page] = client.post("api/pages", content=file.getvalue()).json()["pages"]
    assert (page["box"], page["size"]) == ([0, 0, 20, 40], [20, 40])
    assert np.allclose(shown(page).getpixel((10, 5)), (255, 0, 0), atol=10)


def test_a_page_that_cannot_be_decoded_says_so(client, two_formulas):
    [page] = client.post("api/pages", content=saved(two_formulas)[:200]).json()["pages"]
    assert set(page) == {"page", "error"}
