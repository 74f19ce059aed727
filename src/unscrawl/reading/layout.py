"""What to decode: which way is up, and the picture as one formula or as the lines found in it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from unscrawl.errors import InputError, NoHandwritingError, TooMuchInkError
from unscrawl.inputs.frame import mapped
from unscrawl.inputs.sources import Page
from unscrawl.inputs.writing import Writing
from unscrawl.reading.cores import Cores
from unscrawl.reading.crops import (
    STEEP,
    covered_share,
    explains_every_mark,
    glyph_corners,
    may_be_tilted,
    may_hold_a_drawing,
)
from unscrawl.reading.drawings import Drawings, drawings_in
from unscrawl.reading.omissions import omissions
from unscrawl.reading.pieces import Encoder, Layout, Piece
from unscrawl.reading.segmentation import Segment, Segmentation, View
from unscrawl.reading.survey import Survey, surveyed
from unscrawl.result import box_round

_TALLEST_CROP = 14
"""In glyph heights."""
_SURE = 0.3
_FOR_A_CROP, _FOR_UPRIGHT = 4.0, 1.0
"""Head starts, in glyphs."""
_MISSED, _COVERED = 0.2, 0.75
"""Shares of a line that lie in the boxes of a crop's glyphs."""
_DOUBT_OF_A_CUT_LINE, _DOUBT_OF_A_SURE_TURN, _DOUBT_OF_A_WRONG_TURN = 0.1, 0.1, 0.25
_LEEWAY = 5
"""The page network leans to upright: it gives a short line that is upside down about 0.17."""
_FEWEST_TO_TELL_BY = 3
"""One or two glyphs could be anything: a sheet on a desk is a square, and a turned 6 is a 9."""
_LEAST_SHARE_OF_GLYPHS = 0.75
"""The share of a likelier turn's glyphs that an unlikelier one must find."""
_FAR_TOO_TALL = 4
_MANY_LINES = 6
"""Enough to repay the loading of a second runtime."""
_TRUST_IN_NO_WRITING, _TRUST_IN_AN_UNLIKELY_TURN = 0.1, 0.5


def layout_of(page: Page, encoder: Encoder, cores: Cores, always_survey: bool = False) -> Layout:
    upright = _Picture(page, encoder, cores)
    if upright.crop and upright.is_plain:
        return Layout([[upright.surveyed_crop() if always_survey else upright.crop]])
    best = _best_turned(upright)
    return best if upright.is_writing() else replace(best, trust=_TRUST_IN_NO_WRITING)


def _best_turned(upright: _Picture) -> Layout:
    """Unlikely turns are tried only while the best layout so far is in doubt."""
    survey, layouts = upright.survey, dict[int, Layout]()
    likely, possible = (survey.likely_turns(by) if survey else [0] for by in (1, _LEEWAY))
    if upright.crop and 0 not in likely:
        layouts[0] = Layout([[upright.surveyed_crop()]])

    def best() -> Layout:
        return layouts[max(layouts, key=lambda n: layouts[n].merit() + _FOR_UPRIGHT * (not n))]

    for n in possible:
        if n not in likely and not (layouts and best().doubt_a_glyph() > _DOUBT_OF_A_WRONG_TURN):
            break
        try:
            turned, to_source = upright.page.turned(n)
            if n and n not in likely:  # One encoding as a crop, since it seldom wins.
                writing, printed = turned.writing(), survey.is_printed if survey else None
                layout = Layout([[Piece(writing, upright.encode(writing, True), printed=printed)]])
                layout.trust = _TRUST_IN_AN_UNLIKELY_TURN
            else:
                picture = _Picture(turned, upright.encoder, upright.cores) if n else upright
                layout = picture.layout()
            rival = best() if layouts and n != possible[0] else None
            if not n or _may_be_turned(layout, rival, survey.turn_chances[n] if survey else 0):
                layouts[n] = layout.unturned(n, to_source)
        except NoHandwritingError:
            pass
        except TooMuchInkError:  # An unlikelier turn would only read it as nonsense.
            if not layouts:
                raise
    if not layouts:
        raise NoHandwritingError
    return best()


def _may_be_turned(layout: Layout, likelier: Layout | None, chance: float) -> bool:
    """Of two poor readings the shorter has more merit, so the less its `chance`, the surer a
    turn must read.
    """
    if layout.glyph_count() < _FEWEST_TO_TELL_BY:
        return False
    return not likelier or (
        layout.doubt_a_glyph() < min(max(chance, _DOUBT_OF_A_SURE_TURN), _DOUBT_OF_A_WRONG_TURN)
        and layout.glyph_count() >= _LEAST_SHARE_OF_GLYPHS * likelier.glyph_count()
    )


class _Picture:
    """A page as it stands, first taken for a crop."""

    def __init__(self, page: Page, encoder: Encoder, cores: Cores) -> None:
        self.page, self.encoder, self.cores = page, encoder, cores
        self.encode = encoder(True)
        self.glyph_height: float | None = None
        self.failure: InputError = NoHandwritingError()
        self._take_for_a_crop(page.writing)

    def _take_for_a_crop(self, find: Callable[[], Writing]) -> None:
        self.crop: Piece | None = None
        try:
            writing = find()
            self.glyph_height = writing.glyph_height / writing.frame.zoom
            if len(writing.ink) < _TALLEST_CROP * writing.glyph_height:
                self.crop = Piece(writing, self.encode(writing, False))
        except (NoHandwritingError, TooMuchInkError) as error:
            self.failure = error
        self.is_bare = bool(self.crop and explains_every_mark(self.crop, self.page))
        self.is_clear = bool(self.crop and self.is_bare and self.crop.encoded.sureness() > _SURE)
        glyphs = self.crop.encoded.glyph_count() if self.crop else 0
        self.is_plain = self.is_clear and glyphs >= _FEWEST_TO_TELL_BY
        if self.crop and self.is_plain:
            may_be_turned = Layout([[self.crop]]).doubt_a_glyph() > _DOUBT_OF_A_WRONG_TURN
            self.is_plain = not (may_be_turned or may_be_tilted(self.crop))
        if self.crop and self.is_plain and may_hold_a_drawing(self.crop):
            self.is_plain = not self.drawings

    @cached_property
    def survey(self) -> Survey | None:
        return surveyed(self.page, self.glyph_height, self.cores.for_one_run)

    @cached_property
    def drawings(self) -> Drawings | None:
        return drawings_in(self.survey) if self.survey else None

    def is_writing(self) -> bool:
        if self.is_clear and (self.page.penned or not self.survey):
            return True
        return bool(self.survey and self.survey.is_convincing)

    def surveyed_crop(self) -> Piece:
        assert self.crop
        return self.crop._replace(printed=self.survey.is_printed if self.survey else None)

    def layout(self) -> Layout:
        if not (self.survey or self.crop):
            raise self.failure
        if not self.survey:
            return Layout([[self.surveyed_crop()]])
        segmentation = Segmentation(self.survey, drawings := self.drawings)
        if self.is_plain or not drawings:
            return self._crop_or_lines(segmentation)
        if self.crop:
            self._take_for_a_crop(partial(drawings.rubbed_out, self.crop.writing))
        layout = self._crop_or_lines(segmentation)
        rows = [[p._replace(boxes=drawings.boxes_for(p)) for p in row] for row in layout.rows]
        return replace(layout, rows=rows)

    def _crop_or_lines(self, segmentation: Segmentation) -> Layout:
        if self.is_plain or (self.is_bare and self._is_one_line(segmentation)):
            return Layout([[self.surveyed_crop()]])
        by_lines, read = self._by_lines(segmentation)
        if not (by_lines.rows or self.crop):
            raise self.failure
        if not self.crop:
            return by_lines
        whole = Layout([[self.surveyed_crop()]])
        return self._better(whole, by_lines, read, segmentation.survey) if by_lines.rows else whole

    def _is_one_line(self, segmentation: Segmentation) -> bool:
        """Whether cutting it out would give the encoder what it has seen already."""
        zoom = (self.glyph_height or 0) / segmentation.survey.source_glyph_height
        is_level = abs(segmentation.tilt) < 0.06
        return list(map(len, segmentation.rows)) == [1] and 0.75 < zoom < 1.33 and is_level

    def _by_lines(self, segmentation: Segmentation) -> tuple[Layout, list[Segment]]:
        tilt = round(np.degrees(segmentation.tilt))
        segments = [segment for row in segmentation.rows for segment in row]
        # In turn, since the page may be decoded more finely, and later lines then use that.
        views = [(s, segmentation.view(s, self.page)) for s in segments if not s.cut_off]
        encode = self.encoder(len(views) < _MANY_LINES)

        def encoded(segment: Segment, view: View) -> Piece:
            writing, to_source = segmentation.cut(segment, view, self.page.levels)
            to_line = np.linalg.inv(to_source) @ segmentation.survey.to_source
            cells = mapped(to_line, segment.cells)
            return Piece(writing, encode(writing, True), to_source, segment.printed, cells)

        found = self.cores.each(lambda pair: self._tried(encoded, *pair), views)
        pieces = {s.number: piece for (s, _), piece in zip(views, found, strict=True) if piece}
        main = max(pieces.values(), key=lambda piece: piece.encoded.glyph_count(), default=None)
        for segment in (segment for segment in segments if segment.at_edge):
            # The neighbours of a line that was cropped from a page have lost their tops or tails.
            piece = pieces.get(segment.number, main)
            if piece is None or piece is main:
                continue
            if Layout([[piece]]).doubt_a_glyph() > _DOUBT_OF_A_CUT_LINE:
                del pieces[segment.number]
        rows = ([pieces[s.number] for s in row if s.number in pieces] for row in segmentation.rows)
        unread = (s.cells for s in segments if s.number not in pieces)
        layout = Layout(
            list(filter(None, rows)),
            turn=-tilt * (abs(tilt) > 2) % 360,
            unread=[box_round(mapped(segmentation.survey.to_source, cells)) for cells in unread],
        )
        return layout, [segment for segment in segments if segment.number in pieces]

    def _tried(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """None for a line that is blank or too long. The rest of the page is still read."""
        try:
            return function(*arguments)
        except TooMuchInkError as error:
            self.failure = error
        except NoHandwritingError:
            pass
        return None

    def _better(
        self, whole: Layout, by_lines: Layout, read: list[Segment], survey: Survey
    ) -> Layout:
        """The recogniser learnt on crops, so one is favoured unless it loses part of a line."""
        crop, is_whole = whole.rows[0][0], True
        heights = np.ptp(glyph_corners(crop)[..., 1], axis=1)
        if not len(heights) or heights.min() > _FAR_TOO_TALL * survey.source_glyph_height:
            return by_lines  # It read the sheet, or a frame.
        for segment in read:
            share = covered_share(crop, cells := mapped(survey.to_source, segment.cells))
            if share < _MISSED:
                whole.unread.append(box_round(cells))
            else:
                whole.rows[0][0] = crop = crop._replace(cells=np.vstack([crop.cells, cells]))
            is_whole &= not _MISSED <= share <= _COVERED
        is_whole &= not omissions(crop, glyph_corners(crop))
        is_whole &= all(abs(segment.tilt) < STEEP for segment in read)
        # Against lines that leave no doubt, it needs no favour.
        favour = is_whole * min(_FOR_A_CROP, 3 * (by_lines.glyph_count() - by_lines.merit()))
        return whole if whole.merit() + favour > by_lines.merit() else by_lines
