"""Patches of made-up pages, with all that the page network is to say about them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from unscrawl.datasets.glyph import Box
from unscrawl.inputs.frame import Frame
from unscrawl.inputs.writing import resized
from unscrawl.page_maps import STRIDE, WIDEST_GAP
from unscrawl.synthesis.clutter import clutter, drawn_box
from unscrawl.synthesis.page_lines import UNIT, PageLine
from unscrawl.synthesis.page_paper import drawing, pictured, ruling, surroundings
from unscrawl.synthesis.paper import Rng
from unscrawl.synthesis.strokes import Strokes

SIDE = 320
_SHEET = 384


class Patch(NamedTuple):
    grey: np.ndarray
    """(SIDE, SIDE)"""
    maps: np.ndarray
    """(5, SIDE / STRIDE, SIDE / STRIDE): the first five of `PageMaps`."""
    turns: int
    """Quarter turns anticlockwise from upright. If there are any, axis and drop mean nothing."""


def patch(lines: Sequence[PageLine], rng: Rng) -> Patch:
    low, high = (9, 18) if rng.random() < 0.7 else (5, 48)
    glyph_height = float(np.exp(rng.uniform(np.log(low), np.log(high))))
    sheet = _Sheet(lines, glyph_height, rng)
    match rng.choice(["page", "columns", "crop", "blank"], p=[0.56, 0.16, 0.25, 0.03]):
        case "page":
            sheet.fill(rng.uniform(-0.3, 0.3) * _SHEET, _SHEET, -glyph_height, 99)
        case "columns":
            middle = rng.uniform(0.35, 0.7) * _SHEET
            sheet.fill(rng.uniform(-0.4, 0.1) * _SHEET, middle, -glyph_height, 99)
            left = middle + glyph_height * rng.uniform(1.5, 4)
            sheet.fill(left, 1.3 * _SHEET, rng.uniform(-0.1, 0.4) * _SHEET, 99)
        case "crop":
            sheet.cluttered = 0.45
            left, top = rng.uniform(0.1, 0.35, 2) * _SHEET
            sheet.fill(left, 0.92 * _SHEET, top, int(rng.choice([1, 1, 2, 3])), full=False)
    for _ in range(rng.poisson(1.2)):
        sheet.draw_in_a_blank()
    ink = np.maximum(sheet.ink / np.float32(255), ruling(_SHEET, glyph_height, rng))
    if rng.random() < 0.2:  # The other side shows through.
        back = np.roll(sheet.ink, rng.integers(_SHEET), 0)[:, ::-1] / np.float32(255)
        blurred = cv2.GaussianBlur(back, (0, 0), rng.uniform(0.4, 1.1))
        ink = np.maximum(ink, blurred * rng.uniform(0.05, 0.42))

    tilt = rng.normal(0, 2) if rng.random() < 0.75 else rng.uniform(-22, 22)
    warp = np.array(cv2.getRotationMatrix2D((_SHEET / 2, _SHEET / 2), tilt, 1), np.float64)
    warp[:, 2] -= (_SHEET - SIDE) / 2
    ink = cv2.warpAffine(ink, warp, (SIDE, SIDE))
    warp[:, 2] += warp[:, :2].sum(1) * (STRIDE - 1) / 2 - (STRIDE - 1) / 2
    warp[:, 2] /= STRIDE
    cells = (SIDE // STRIDE,) * 2
    maps = np.stack([cv2.warpAffine(m, warp, cells, flags=cv2.INTER_NEAREST) for m in sheet.maps])
    outside = surroundings(SIDE, rng) if rng.random() < 0.25 else None
    if outside:
        maps *= outside[1][STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]
    turns = int(rng.integers(1, 4)) if rng.random() < 0.25 else 0
    return Patch(np.rot90(pictured(ink, outside, rng), turns), np.rot90(maps, turns, (1, 2)), turns)


class _Sheet:
    def __init__(self, lines: Sequence[PageLine], glyph_height: float, rng: Rng) -> None:
        self.lines, self.glyph_height, self.rng = lines, glyph_height, rng
        self.ink = np.zeros((_SHEET, _SHEET), np.uint8)
        self.maps = np.zeros((5, _SHEET // STRIDE, _SHEET // STRIDE), np.float32)
        self.clearance = rng.choice([rng.uniform(-0.15, 0.35), rng.uniform(0.2, 1.4)])
        self.cluttered = 0.12
        """The share of rows that have a mark round them or beside them."""

    def fill(self, left: float, right: float, y: float, rows: int, full: bool = True) -> None:
        """Write a column, each row as close under the last as its ink allows."""
        rng = self.rng
        skyline, last_axis = np.full(3 * _SHEET, y), y - 2 * self.glyph_height
        for unit, typeset in islice(self._styles(), rows):
            height = unit * (1 if typeset else rng.normal(1, 0.08))
            x = left + (rng.exponential(3) if rng.random() < 0.5 else rng.normal(0, 0.3)) * unit
            x, more = (left, 1) if typeset else (x, 0.75 if full else 0.15)
            ink, axis, printed = self._row(int(right - x), height, more, typeset)
            if not ink.any():
                continue
            reach = np.ones((1, int(2 * height) | 1), np.uint8)
            solid = cv2.dilate((ink > 60).view(np.uint8), reach) > 0
            above = skyline[int(x) + _SHEET :][: ink.shape[1]]
            top = np.where(solid.any(0), above - solid.argmax(0), -np.inf).max()
            clearance = self.clearance + (rng.random() < 0.15) * rng.exponential(2)
            top += unit * ((0.3 if typeset else clearance) + rng.normal(0, 0.1))
            top = max(top, last_axis + 1.35 * unit - axis.mean())
            if top > _SHEET:
                return
            self._paste(ink, axis, printed, int(x), int(top), height)
            np.maximum(above, (top + len(ink) - solid[::-1].argmax(0)) * solid.any(0), out=above)
            last_axis = top + axis.mean()

    def _styles(self) -> Iterator[tuple[float, bool]]:
        """The glyph height of each row, and whether it is part of a paragraph of print."""
        rng, usual = self.rng, self.glyph_height
        while True:
            typeset = rng.random() < 0.06
            sizes = [1, rng.uniform(0.45, 0.85), rng.uniform(1.2, 1.9)]
            size = rng.choice(sizes, p=[0.25, 0.75, 0] if typeset else [0.86, 0.08, 0.06])
            rows = rng.integers(2, 6) if typeset else rng.choice([1, 1, 2])
            yield from [(max(size * usual, 4.5), typeset)] * rows

    def _line(self, typeset: bool) -> PageLine:
        """If `typeset`, a low line of print, unless none turns up."""
        for number in self.rng.integers(len(self.lines), size=60 if typeset else 1).tolist():
            if (line := self.lines[number]).printed and len(line.ink) < 2.2 * UNIT:
                break
        return line

    def _row(self, width: int, height: float, more: float, typeset: bool) -> tuple[np.ndarray, ...]:
        """Lines side by side, and for each column the y of their axis and whether it is print."""
        rng, x, y = self.rng, 0, 0.0
        parts: list[tuple[int, int, np.ndarray, np.ndarray]] = []
        printed = np.zeros(max(width, 1))
        while x < width - height and (not parts or rng.random() < more):
            line, scale = self._line(typeset), height / UNIT
            size = np.array(line.ink.shape[::-1]) * scale * (rng.normal(1, 0.1), 1)
            ink = resized(line.ink, *np.maximum(size, 2).astype(int).tolist())
            start, end = np.multiply(line.axis, scale)
            axis = np.linspace(y, y + end - start, ink.shape[1])[: width - x]
            parts.append((x, int(y - start), ink[:, : width - x], axis))
            printed[x:] = line.printed
            apart = not typeset and rng.random() < 0.15
            x += ink.shape[1] + int(
                height * (rng.uniform(3.5, 8) if apart else rng.uniform(0.1, 1.6 - typeset))
            )
            y = axis[-1] + height * rng.normal(0, 0.5 if apart else 0.08)
        if not parts:
            return np.zeros((1, 1), np.uint8), printed, printed
        top = min(part[1] for part in parts)
        bottom = max(y + len(ink) for _, y, ink, _ in parts)
        row = np.zeros((bottom - top, min(x, width)), np.uint8)
        for x, y, ink, _ in parts:
            row[y - top : y - top + len(ink), x : x + ink.shape[1]] = ink
        known = np.concatenate([x + np.arange(len(axis)) for x, _, _, axis in parts])
        axes = np.concatenate([part[3] for part in parts]) - top
        return row, np.interp(np.arange(row.shape[1]), known, axes), printed[: row.shape[1]]

    def _paste(
        self, ink: np.ndarray, axis: np.ndarray, printed: np.ndarray, x: int, y: int, height: float
    ) -> None:
        rng, layer = self.rng, np.zeros_like(self.ink)
        if rng.random() < self.cluttered:
            self._mark(ink, x, y, height)
        rows, columns = (
            np.s_[max(at, 0) : max(at + n, 0)] for at, n in zip((y, x), ink.shape, strict=True)
        )
        window = layer[rows, columns]
        window[:] = ink[max(-y, 0) :, max(-x, 0) :][: len(window), : window.shape[1]]
        darkness = rng.uniform(0.3, 0.7) if rng.random() < 0.15 else rng.uniform(0.9, 1.5)
        cv2.max(self.ink, cv2.convertScaleAbs(layer, alpha=darkness), self.ink)

        cells = len(self.maps[0])
        share = resized(layer, cells, cells)
        middles = STRIDE * (np.arange(cells) + 0.5)
        known = x + np.arange(len(axis))
        drop = y + np.interp(middles, known, axis) - middles[:, None]
        writing = share > 5
        gap = np.ones((1, int(WIDEST_GAP * height / STRIDE) | 1), np.uint8)
        inked = np.pad(writing.any(0, keepdims=True), ((0, 0), (cells, cells))).view(np.uint8)
        spanned = cv2.morphologyEx(inked, cv2.MORPH_CLOSE, gap)[:, cells:-cells] > 0
        self.maps[0][writing] = 1
        self.maps[1][spanned & (np.abs(drop) < max(0.3 * height, 0.6 * STRIDE))] = 1
        self.maps[2][writing], self.maps[3][writing] = drop[writing], height
        np.copyto(self.maps[4], np.interp(middles, known, printed), where=writing)

    def _mark(self, ink: np.ndarray, x: int, y: int, height: float) -> None:
        """Clutter or a box, round a row or round its end."""
        rng = self.rng
        start = int(rng.choice([0, *np.flatnonzero(~ink.any(0))])) * (rng.random() < 0.3)
        if not ink[:, start:].any():
            return
        box = Box(*np.divide(cv2.boundingRect(ink[:, start:]), height))
        mark = (drawn_box if rng.random() < 0.3 else clutter)(box, Random(rng.random()))
        strokes = Strokes.of([mark]).moved(Frame.of(height, (x + start, y)))
        pen = 1 + (rng.random() < height / 50)
        cv2.max(self.ink, strokes.drawn((_SHEET, _SHEET), pen), self.ink)

    def draw_in_a_blank(self) -> None:
        size = (self.glyph_height * self.rng.uniform(3, 14, 2)).clip(12, _SHEET - 20).astype(int)
        for left, top in self.rng.integers(_SHEET - size, size=(6, 2)):
            window = self.ink[top : top + size[1], left : left + size[0]]
            if window.mean() < 1.5:
                np.maximum(window, drawing(size[0], size[1], self.rng), out=window)
                return
