"""The pages of a file as pictures that any browser shows alike.

Browsers differ from the reader, and from each other, over EXIF turns and transparency.
"""

import base64
import io

import numpy as np
from PIL import Image, ImageOps
from pydantic import BaseModel, Field

from unscrawl.errors import InputError
from unscrawl.inputs.pictures import decoding, open_image
from unscrawl.inputs.sources import Page, chosen_pages
from unscrawl.result import Box, rounded_box

_PICTURE_SIDE, _THUMBNAIL_SIDE = 3000, 160
_QUALITY = 90


class Preview(BaseModel):
    page: int
    box: Box | None = Field(
        default=None, description="The file's coordinates of the sides of `picture`."
    )
    size: tuple[int, int] | None = Field(default=None, description="Of `picture`, in pixels.")
    picture: str | None = None
    thumbnail: str | None = None
    error: str | None = None


class Previews(BaseModel):
    count: int = Field(description="How many pages the file has.")
    pages: list[Preview] = Field(
        description="Each has `picture` and `thumbnail` as data URIs, `size` and `box`; or `error`."
    )


def previews(content: bytes, first: int, most: int) -> Previews:
    """A page that cannot be decoded says so, and does not stop the rest."""
    every, shown = chosen_pages(content, None), []
    for number, page in enumerate(every[first - 1 :][:most], first):
        try:
            shown.append(_preview(page, number, content))
        except InputError as error:
            shown.append(Preview(page=number, error=str(error)))
    return Previews(count=len(every), pages=shown)


def _preview(page: Page, number: int, content: bytes) -> Preview:
    grey, frame, _ = page.decode(1)
    box = rounded_box(frame.undo(np.array([(0, 0), grey.shape[::-1]])).ravel().tolist())
    image = (None if page.number else _in_colour(content)) or Image.fromarray(grey)
    picture = _shrunk_to_uri(image, _PICTURE_SIDE)
    size = image.size
    thumbnail = _shrunk_to_uri(image, _THUMBNAIL_SIDE)
    return Preview(page=number, box=box, size=size, picture=picture, thumbnail=thumbnail)


def _in_colour(content: bytes) -> Image.Image | None:
    """None unless it is an opaque colour picture. Others are shown as the reader sees them."""
    try:
        image = open_image(content)
    except InputError:
        return None
    with decoding():
        image.draft("RGB", (_PICTURE_SIDE // 2,) * 2)
        is_opaque = image.mode == "RGB" and not image.has_transparency_data
        if is_opaque or (image.mode == "RGBA" and image.getchannel("A").getextrema()[0] == 255):
            return ImageOps.exif_transpose(image).convert("RGB")
    return None


def _shrunk_to_uri(image: Image.Image, side: int) -> str:
    """It shrinks `image` itself."""
    image.thumbnail((side, side))
    image.save(file := io.BytesIO(), "JPEG", quality=_QUALITY)
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()
