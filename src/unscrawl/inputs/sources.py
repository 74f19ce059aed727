"""Whatever a user hands over, page by page, down to the writing on it."""

import codecs
import copy
import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from io import Reader
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from unscrawl.errors import InputError, LimitError, OptionError
from unscrawl.inputs import pdf
from unscrawl.inputs.cleaning import InkLevels
from unscrawl.inputs.files import read_limited
from unscrawl.inputs.frame import Frame
from unscrawl.inputs.ink import Ink, check_ink_bytes, json_ink
from unscrawl.inputs.inkml import inkml_ink, parse_inkml
from unscrawl.inputs.limits import MAX_PAGES
from unscrawl.inputs.pictures import check_file, decoding, from_array, grey_pixels, open_image
from unscrawl.inputs.writing import Writing, find_writing, shrunk

type Source = str | os.PathLike[str] | bytes | Reader[bytes] | Image.Image | np.ndarray | Ink
type Region = Sequence[float] | np.ndarray
"""Left, top, right and bottom."""

_FIRST_LOOK_PIXELS = 1_000_000
_SECOND_LOOK_PIXELS = 6_000_000
_SHARP_GLYPH_HEIGHT = 26
_QUARTER_BACK = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])
_EMPTY_REGION = "the region is empty or lies outside the picture"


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
    region: np.ndarray | None = None
    """The corners of the only part to look at."""
    penned: bool = False
    """Whether it is drawn from a pen's strokes."""
    levels: InkLevels = field(default_factory=InkLevels)
    """Those of the model that will read it."""

    def within(self, region: Region | None) -> Page:
        return self if region is None else replace(self, region=_corners(region))

    def for_levels(self, levels: InkLevels) -> Page:
        return self if levels == self.levels else replace(self, levels=levels)

    def turned(self, turns: int) -> tuple[Page, np.ndarray]:
        """A copy after that many quarter turns clockwise, and the matrix (3, 3) back from it."""
        back = np.linalg.matrix_power(_QUARTER_BACK, turns)

        def decode(reduction: float | None) -> _Picture:
            grey, (scale, shift), left = self.decode(reduction) if reduction else self._decoded[0]
            for _ in range(turns):
                scale, shift = scale[::-1], np.array([len(grey) - shift[1], shift[0]])
                grey = np.ascontiguousarray(np.rot90(grey, -1))
            return _Picture(grey, Frame(scale, shift), left)

        region = None if self.region is None else np.sort(self.region.dot(back[:2, :2]), 0)
        return replace(self, decode=decode, region=region), back

    @cached_property
    def _decoded(self) -> list[_Picture]:
        """The first look, and then any finer ones."""
        return [self.decode(None)]

    @property
    def overview(self) -> _Picture:
        """The region as it was first decoded."""
        return _cropped(self._decoded[0], self.region)

    def picture(self, scale: float) -> _Picture:
        """The region with `scale` pixels or more to a unit of the source, if it has them."""
        _, frame, reduction = self._decoded[-1]
        shortfall = scale / frame.zoom
        # A page has a largest size at which it is decoded, so ask for more only once or twice.
        if reduction > 1 and shortfall > 1.15 and len(self._decoded) < 3:
            self._decoded.append(self.decode(max(reduction / shortfall / 1.3, 1)))
        enough = (p for p in self._decoded if 1.15 * p.frame.zoom >= scale)
        return _cropped(next(enough, self._decoded[-1]), self.region)

    def size(self) -> list[int]:
        """Width and height, in the source's own coordinates."""
        grey, frame, _ = self._decoded[0]
        return np.rint(grey.shape[::-1] / np.abs(frame.scale)).astype(int).tolist()

    def writing(self) -> Writing:
        """All of it as one formula: a quick look, then a closer one if the writing is small."""
        writing, reduction = _look(self.overview, _FIRST_LOOK_PIXELS, self.levels)
        if reduction == 1 or writing.glyph_height >= _SHARP_GLYPH_HEIGHT:
            return writing
        margin = 2 * writing.glyph_height + 4
        corners = np.array([(-margin, -margin), np.add(writing.ink.shape[::-1], margin)])
        zoom = 1.15 * _SHARP_GLYPH_HEIGHT / writing.glyph_height
        picture = self.picture(zoom * writing.frame.zoom)
        closer = _cropped(picture, writing.frame.undo(corners))
        return _look(closer, _SECOND_LOOK_PIXELS, self.levels)[0]


def _corners(region: Region) -> np.ndarray:
    """(2, 2): the least x and y, then the greatest."""
    try:
        sides = np.array(region, float)
    except TypeError, ValueError, OverflowError:
        sides = np.empty(0)
    if sides.shape != (4,) or not (np.abs(sides) < 1e15).all():
        raise OptionError("a region is four numbers: left, top, right and bottom")
    if (sides[:2] >= sides[2:]).any():
        raise InputError(_EMPTY_REGION)
    return sides.reshape(2, 2)


def _cropped(picture: _Picture, bounds: np.ndarray | None) -> _Picture:
    grey, frame, reduction = picture
    if bounds is not None:
        corners = np.sort(frame.apply(bounds), 0).clip(0, grey.shape[::-1])
        (left, top), (right, bottom) = corners.round().astype(int).tolist()
        grey, frame = grey[top:bottom, left:right], frame.then(Frame.of(1, (-left, -top)))
        if not grey.size:
            raise InputError(_EMPTY_REGION)
    return _Picture(grey, frame, reduction)


def _look(picture: _Picture, most_pixels: int, levels: InkLevels) -> tuple[Writing, float]:
    grey, frame, reduction = picture
    factor = min(math.ceil((grey.size / most_pixels) ** 0.5), *grey.shape)
    writing = find_writing(shrunk(grey, factor), levels)
    frame = frame.then(Frame.of(1 / factor)).then(writing.frame)
    return replace(writing, frame=frame), reduction * factor


def pages(source: Source) -> Iterator[Page]:
    """Every page of a PDF or TIFF, or the one page of anything else.

    A page keeps no hold on `source`, which its owner may refill, seek or close.
    """
    if isinstance(source, str | os.PathLike | Reader):
        source = _content(source)
    if isinstance(source, bytes | bytearray | memoryview):
        yield from _file_pages(bytes(source))
    elif isinstance(source, Ink):
        yield Page(partial(_drawn, copy.deepcopy(source)), penned=True)
    elif isinstance(source, Image.Image | np.ndarray):
        image = from_array(source) if isinstance(source, np.ndarray) else source
        picture = _Picture(grey_pixels(image), Frame.of())
        yield Page(lambda _: picture)
    else:
        raise InputError(
            f"expected a path, bytes, binary file, image, array or Ink, not {type(source).__name__}"
        )


def chosen_pages(source: Source, numbers: Iterable[int] | None) -> list[Page]:
    """Those that `numbers` names, counting from 1, or all."""
    every = list(pages(source))
    if numbers is None:
        return every
    chosen = []
    for number in numbers:
        if not 1 <= number <= len(every):
            raise InputError(f"has no page {number}; its last is {len(every)}")
        chosen.append(every[number - 1])
    return chosen


def only_page(source: Source, number: int | None = None) -> Page:
    page, *others = chosen_pages(source, None if number is None else [number])
    if others:
        raise InputError("has several pages; choose one, or use read_many or `unscrawl read`")
    return page


def _content(source: str | os.PathLike[str] | Reader[bytes]) -> bytes:
    try:
        if not isinstance(source, str | os.PathLike):
            return read_limited(source)
        with Path(source).open("rb") as file:
            return read_limited(file)
    except (OSError, ValueError) as error:
        raise InputError((getattr(error, "strerror", None) or str(error)).lower()) from None


def _file_pages(data: bytes) -> Iterator[Page]:
    if not data:
        raise InputError("empty file")
    # The first character of text, in UTF-8 or UTF-16.
    first = data[:4096].removeprefix(codecs.BOM_UTF8).lstrip(b"\xff\xfe\0 \t\r\n")[:1]
    if pdf.is_pdf(data):
        count, decode = pdf.page_count(data), _pdf_page
    elif first in (b"<", b"[", b"{"):
        check_ink_bytes(len(data))
        ink = inkml_ink(parse_inkml(data)) if first == b"<" else json_ink(data)
        yield Page(partial(_drawn, ink), penned=True)
        return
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


def _image_page(data: bytes, index: int, reduction: float | None) -> _Picture:
    image = open_image(data)
    with decoding():
        image.seek(index)
        width, height = image.size
        check_file(image)
        reduction = reduction or max((width * height / (0.5 * _FIRST_LOOK_PIXELS)) ** 0.5, 1)
        draft = image.draft("L", (math.ceil(width / reduction), math.ceil(height / reduction)))
    reduction = width / draft[1][2] if draft else 1
    return _Picture(grey_pixels(image), Frame.of(1 / reduction), reduction)


def _pdf_page(data: bytes, index: int, reduction: float | None) -> _Picture:
    """Coordinates are in points from the top left."""
    most = 4 * _SECOND_LOOK_PIXELS if reduction else _FIRST_LOOK_PIXELS
    grey, reduction = pdf.rendered(data, index, reduction or 1, most)
    return _Picture(grey, Frame.of(pdf.PIXELS_A_POINT / reduction), reduction)
