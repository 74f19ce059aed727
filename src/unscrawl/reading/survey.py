"""The page network's maps of a picture, at the scale that suits its writing."""

from dataclasses import dataclass, replace

import numpy as np

from unscrawl.inputs.cleaning import looks_light_on_dark
from unscrawl.inputs.sources import Page
from unscrawl.inputs.writing import resized, shrunk
from unscrawl.page_maps import GLYPH_HEIGHT, STRIDE, PageMaps, contrast, page_maps

_FIRST_SIDE, _LEAST_SIDE = 700, 90
_MOST_PIXELS = 3_000_000
_MOST_PASSES = 4
_NEAR_ENOUGH = 1.3
_LIKELY_TURN = 0.3
_CONVINCING = 0.75


@dataclass(frozen=True)
class Survey:
    maps: PageMaps
    grey: np.ndarray
    """Inverted if its writing was lighter than the ground."""
    to_source: np.ndarray
    """(3, 3): from the pixels of `grey` to the source's own coordinates."""

    @property
    def writing(self) -> np.ndarray:
        return self.maps.writing > 0.5

    @property
    def glyph_height(self) -> float:
        return float(np.median(self.maps.glyph_height[self.writing]))

    @property
    def source_glyph_height(self) -> float:
        return self.glyph_height * self.source_pixel

    @property
    def source_pixel(self) -> float:
        """The side of one of its pixels, in the source's coordinates."""
        return float(abs(np.linalg.det(self.to_source)) ** 0.5)

    @property
    def is_printed(self) -> bool:
        return bool(self.maps.printed[self.writing].mean() > 0.5)

    @property
    def is_convincing(self) -> bool:
        """What it takes for writing in a drawing or a landscape is seldom marked so surely."""
        return bool(self.maps.writing[self.writing].mean() > _CONVINCING)

    @property
    def is_light_on_dark(self) -> bool:
        return bool((contrast(self.grey)[self.by_pixel(self.writing)] ** 3).sum() < 0)

    def by_pixel(self, cells: np.ndarray) -> np.ndarray:
        """One of `maps`, at the size of `grey`."""
        return cells.repeat(STRIDE, 0).repeat(STRIDE, 1)[: len(self.grey), : self.grey.shape[1]]

    @property
    def turn_chances(self) -> np.ndarray:
        return np.exp(self.maps.turns[:, self.writing]).mean(1)

    def likely_turns(self, leeway: float = 1.0) -> list[int]:
        """Quarter turns clockwise that may set it upright. The less writing, the less is sure.

        A turn may be `leeway` times less likely than it must usually be.
        """
        chances = self.turn_chances
        glyphs = self.writing.sum() * (STRIDE / self.glyph_height) ** 2
        least = min(_LIKELY_TURN, 0.03 * glyphs**0.5, chances.max() / 2)
        return [int(n) for n in np.argsort(-chances) if chances[n] * leeway > least]


def surveyed(page: Page, glyph_height: float | None, threads: int = 1) -> Survey | None:
    """None if it finds no writing. `glyph_height` is a guess, in the source's coordinates."""
    grey, frame, _ = page.overview
    size = np.array(grey.shape[::-1]) / frame.zoom
    largest, whole = (_MOST_PIXELS / size.prod()) ** 0.5, _FIRST_SIDE / size.max()
    native = frame.zoom
    # A guess that is far too large would leave nothing to see, and so never be corrected.
    guess = max(
        GLYPH_HEIGHT / glyph_height if glyph_height else native, _LEAST_SIDE / size.prod() ** 0.5
    )
    scale = min(guess, 1.5 * whole, 2 * native)
    untried, best = [min(whole, 2 * native), 2.5 * min(whole, native), 0.4 * scale], None
    # The network is surer of dark ink, on which it mostly learnt. Its maps may correct this guess.
    inverted = looks_light_on_dark(shrunk(grey, min(grey.shape) // _LEAST_SIDE or 1))
    may_invert = True
    for _ in range(_MOST_PASSES):
        scale = min(scale, largest)
        grey, frame, _ = page.picture(scale)
        shape = np.maximum(np.rint(size * scale), 1).astype(int)
        frame = frame.then(frame.of(shape / grey.shape[::-1]))
        grey = resized(grey, *shape.tolist())
        grey = 255 - grey if inverted else grey
        survey = Survey(page_maps(grey, threads=threads), grey, np.linalg.inv(frame.matrix()))
        if may_invert and survey.is_light_on_dark:
            inverted, may_invert, grey = not inverted, False, 255 - grey
            survey = replace(survey, maps=page_maps(grey, threads=threads), grey=grey)
        if survey.writing.sum() > 0.2 * (GLYPH_HEIGHT / STRIDE) ** 2:
            best, zoom = survey, GLYPH_HEIGHT / survey.glyph_height
            if 1 / _NEAR_ENOUGH < zoom < _NEAR_ENOUGH or (zoom > 1 and scale == largest):
                break
            scale *= zoom
        elif best or not untried:
            break
        else:
            scale = untried.pop(0)
    return best
