"""Whatever a user hands over, page by page, down to the writing on it."""

import codecs
import json
import math
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from PIL import Image

from unscrawl.errors import InputError, LimitError, OptionError
from unscrawl.inputs.frame import Frame
from unscrawl.inputs.ink import Ink
from unscrawl.inputs.inkml import inkml_ink, parse_inkml
from unscrawl.inputs.limits import MAX_BYTES, MAX_INK_BYTES, MAX_PAGES
from unscrawl.inputs.pictures import check_size, decoding, from_array, grey_pixels, open_image
from unscrawl.inputs.writing import Writing, find_writing, shrunk

Source = str | os.PathLike[str] | bytes | Image.Image | np.ndarray | Ink
Region = Sequence[float]
"""Left, top, right and bottom."""

_FIRST_LOOK_PIXELS = 1_000_000
_SECOND_LOOK_PIXELS = 6_000_000
_SHARP_GLYPH_HEIGHT = 26
_PDF_PIXELS_A_POINT = 4
_PDFIUM = threading.Lock()  # It is not thread-safe.


class _Picture(NamedTuple):
    grey: np.ndarray
    frame: Frame
    """From the source's own coordinates to the pixels of `grey`."""
    reduction: float = 1.0
    """How many times more finely the source could have been decoded."""


@dataclass(frozen=True)
class Page:
    """One page of a source, not yet decoded."""

    decode: Callable[[float | None], _Picture]
    """Takes a reduction that it may apply if that is quicker, or None to suit a first look."""
    number: int = 0
    """From 1 if the source has several pages."""

    def size(self) -> list[int]:
        """Width and height, in the source's own coordinates."""
        grey, frame, _ = self.decode(None)
        return np.rint(grey.shape[::-1] / frame.scale).astype(int).tolist()

    def writing(self, region: Region | None = None) -> Writing:
        """A quick look at the whole page, then a closer one if the writing on it is small."""
        if region is not None and (len(region) != 4 or not np.isfinite(region).all()):
            raise OptionError("a region is four numbers: left, top, right and bottom")
        picture = self.decode(None)
        writing, reduction = _look(picture, region, _FIRST_LOOK_PIXELS)
        if reduction == 1 or writing.glyph_height >= _SHARP_GLYPH_HEIGHT:
            return writing
        wanted = max(reduction * writing.glyph_height / (1.5 * _SHARP_GLYPH_HEIGHT), 1)
        margin = 2 * writing.glyph_height + 4
        corners = np.array([(-margin, -margin), np.add(writing.ink.shape[::-1], margin)])
        corners = writing.frame.undo(corners)
        if region:
            corners = corners.clip(region[:2], region[2:])
        if picture.reduction > wanted:
            picture = self.decode(wanted)
        return _look(picture, tuple(corners.ravel()), _SECOND_LOOK_PIXELS)[0]


def _look(picture: _Picture, region: Region | None, most_pixels: int) -> tuple[Writing, float]:
    grey, frame, reduction = picture
    if region:
        corners = frame.apply(np.reshape(region, (2, 2))).clip(0, grey.shape[::-1])
        (left, top), (right, bottom) = corners.round().astype(int).tolist()
        grey, frame = grey[top:bottom, left:right], frame.then(Frame.of(1, (-left, -top)))
        if not grey.size:
            raise InputError("the region is empty or lies outside the picture")
    factor = min(math.ceil((grey.size / most_pixels) ** 0.5), *grey.shape)
    writing = find_writing(shrunk(grey, factor))
    frame = frame.then(Frame.of(1 / factor)).then(writing.frame)
    return replace(writing, frame=frame), reduction * factor


def pages(source: Source) -> Iterator[Page]:
    """Every page of a PDF or TIFF, or the one page of anything else."""
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as file:
                source = read_limited(file)
        except (OSError, ValueError) as error:
            raise InputError(getattr(error, "strerror", str(error)).lower()) from None
    if isinstance(source, bytes | bytearray | memoryview):
        yield from _file_pages(bytes(source))
    elif isinstance(source, Ink):
        yield Page(partial(_drawn, source))
    elif isinstance(source, Image.Image | np.ndarray):
        image = from_array(source) if isinstance(source, np.ndarray) else source
        yield Page(lambda _: _Picture(grey_pixels(image), Frame.of()))
    else:
        raise InputError(
            f"expected a path, bytes, image, array or Ink, not {type(source).__name__}"
        )


def only_page(source: Source) -> Page:
    page = next(pages(source))
    if page.number:
        raise InputError("has several pages, which read_many or `unscrawl read` take one by one")
    return page


def read_limited(file: IO[bytes]) -> bytes:
    """Small files are read without setting aside room for the largest."""
    data = file.read(1 << 16)
    if len(data) == 1 << 16:
        data += file.read(MAX_BYTES + 1 - len(data))
    if len(data) > MAX_BYTES:
        raise LimitError(f"larger than the limit of {MAX_BYTES // 1_000_000} MB")
    return data


def _file_pages(data: bytes) -> Iterator[Page]:
    if not data:
        raise InputError("empty file")
    # The first character of text, in UTF-8 or UTF-16.
    first = data[:4096].removeprefix(codecs.BOM_UTF8).lstrip(b"\xff\xfe\0 \t\r\n")[:1]
    if first in (b"<", b"[", b"{"):
        if len(data) > MAX_INK_BYTES:
            raise LimitError(f"ink larger than the limit of {MAX_INK_BYTES // 1_000_000} MB")
        ink = inkml_ink(parse_inkml(data)) if first == b"<" else _json_ink(data)
        yield Page(partial(_drawn, ink))
        return
    if data.startswith(b"%PDF"):
        count, decode = _pdf_page_count(data), _pdf_page
    else:
        image, decode = open_image(data), _image_page
        with decoding():
            count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    if count > MAX_PAGES:
        raise LimitError(f"more pages than the limit of {MAX_PAGES}")
    if not count:
        raise InputError("has no pages")
    for index in range(count):
        yield Page(partial(decode, data, index), index + 1 if count > 1 else 0)


def _drawn(ink: Ink, _: float | None) -> _Picture:
    return _Picture(*ink.drawn())


def _json_ink(data: bytes) -> Ink:
    try:
        strokes = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid stroke JSON ({error})") from None
    if not isinstance(strokes, list):
        raise InputError("stroke JSON must be a list of strokes, each a list of [x, y] points")
    return Ink(strokes)


def _image_page(data: bytes, index: int, reduction: float | None) -> _Picture:
    image = open_image(data)
    with decoding():
        image.seek(index)
        width, height = image.size
        check_size(width, height)
        reduction = reduction or max((width * height / (0.5 * _FIRST_LOOK_PIXELS)) ** 0.5, 1)
        draft = image.draft("L", (math.ceil(width / reduction), math.ceil(height / reduction)))
    reduction = width / draft[1][2] if draft else 1
    return _Picture(grey_pixels(image), Frame.of(1 / reduction), reduction)


def _pdf_page_count(data: bytes) -> int:
    import pypdfium2  # Slow to import, and seldom needed.

    with _PDFIUM, decoding(), pypdfium2.PdfDocument(data) as document:
        return len(document)


def _pdf_page(data: bytes, index: int, reduction: float | None) -> _Picture:
    """Coordinates are in points from the top left."""
    import pypdfium2

    with _PDFIUM, decoding(), pypdfium2.PdfDocument(data) as document:
        page = document[index]
        full = math.prod(page.get_size()) * _PDF_PIXELS_A_POINT**2
        most = 4 * _SECOND_LOOK_PIXELS if reduction else _FIRST_LOOK_PIXELS
        reduction = max(reduction or 1, (full / most) ** 0.5 * 1.01)
        scale = _PDF_PIXELS_A_POINT / reduction
        grey = np.array(page.render(scale, grayscale=True).to_pil().convert("L"))
    return _Picture(grey, Frame.of(scale), reduction)
