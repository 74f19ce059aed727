"""Forced alignment: from a picture and its label, which ink is which symbol."""

import copy
import math
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import nn

from unscrawl.errors import TooMuchInkError
from unscrawl.inputs.frame import Frame
from unscrawl.inputs.writing import CELL, Writing, upright_height
from unscrawl.latex import Formula
from unscrawl.latex.sat import STRUCTURE, Token, tokenize, with_marks
from unscrawl.latex.symbols import FUNCTIONS
from unscrawl.latex.words import is_word, text_of
from unscrawl.model_folder import Manifest
from unscrawl.network.model import Network
from unscrawl.synthesis.pictures import Alignment
from unscrawl.synthesis.scrapbook import cut_apart
from unscrawl.training.matching import Candidates, Match, matched, shared_boxes
from unscrawl.training.optimiser import fast_dtype

_PLAUSIBLE = 0.03
_COST_A_TOKEN, _COST_A_LINE, _COST_A_WORD = 1.2, 6.0, 1.5
_MOST_PIXELS_A_GLYPH = 36


class _Attempt(NamedTuple):
    match: Match
    glyph_height: float
    """What the candidates' boxes suggest, in the pixels of the writing."""
    boxes: np.ndarray
    """(g, 4), in the pixels that the encoder saw."""
    same: np.ndarray
    """(g, rows, columns): the chance that a cell shows the candidate."""
    frame: Frame
    """From the writing's pixels to those that the encoder saw."""

    @property
    def cost(self) -> float:
        return self.match.cost if all(self.match.members) else math.inf


class Aligner:
    """Aligns by a copy of the network, which processes that draw examples can share."""

    def __init__(self, network: Network, manifest: Manifest) -> None:
        self.network = copy.deepcopy(network).cpu().eval().requires_grad_(False)
        self._dtype = fast_dtype(torch.device("cpu"))
        for layer in self.network.encoder.modules():  # Or they would be cast for each picture.
            if isinstance(layer, nn.Linear | nn.Conv2d):
                layer.to(self._dtype)
        self.network.share_memory()
        self.vocabulary, self.preprocessing = manifest.vocabulary, manifest.preprocessing

    def follow(self, network: Network) -> None:
        self.network.load_state_dict(network.state_dict())

    def __call__(self, writing: Writing, formula: Formula) -> Alignment:
        tokens = [token for token in tokenize(formula) if token.symbol not in STRUCTURE]
        if not (tokens and self.vocabulary.covers(tokens)):
            return Alignment(None, writing.glyph_height)
        words = sum(is_word(token.symbol) for token in tokens)
        most = _COST_A_LINE + _COST_A_TOKEN * len(tokens) + _COST_A_WORD * words
        try:
            best = self._attempt(writing.ink, writing.glyph_height, tokens)
            # The height of a glyph is often misjudged, and a nearby one may part touching glyphs.
            off = abs(np.log(best.glyph_height / writing.glyph_height)) > 0.22
            if off or best.cost > most:
                height = best.glyph_height if off else writing.glyph_height / 1.25
                best = min(best, self._attempt(writing.ink, height, tokens), key=lambda a: a.cost)
        except TooMuchInkError:
            return Alignment(None, writing.glyph_height)
        if best.cost > most:
            return Alignment(None, best.glyph_height)
        scale = min(_MOST_PIXELS_A_GLYPH / best.glyph_height, 1)
        ink = cv2.resize(writing.ink, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        owners = _owners(ink, best, Frame.of(1 / scale).then(best.frame))
        written = cut_apart(ink, owners, with_marks(formula), scale * best.glyph_height)
        return Alignment(written, best.glyph_height)

    @torch.no_grad()
    def _attempt(self, ink: np.ndarray, glyph_height: float, tokens: list[Token]) -> _Attempt:
        pixels, frame = Writing(ink, glyph_height, Frame.of()).scaled(self.preprocessing)
        picture = torch.from_numpy(pixels)[None, None] / 255
        with torch.autocast("cpu", enabled=self._dtype != torch.float32):
            memory, glyphs = self.network.encoder(picture)
        real = (1 - glyphs.role[0].softmax(-1)[:, -1]) * memory.present[0]
        order = ((2 * glyphs.follows[0]).sigmoid() @ real).argsort()
        order = order[real[order] >= min(_PLAUSIBLE, real.max())]
        symbols, modifiers = (
            p.softmax(-1).numpy() for p in self.network.heads(memory.features[0, order].float())
        )
        boxes, chance = CELL * memory.boxes[0, order].numpy(), real[order].numpy()
        boxes[:, 2:] = np.maximum(boxes[:, 2:], boxes[:, :2])
        seen = upright_height((boxes[:, 2:] - boxes[:, :2])[chance > 0.5], fewest=3)
        seen = float(np.clip(seen or self.preprocessing.glyph_height, 9, 55))

        ids = self.vocabulary.encode(tokens)
        named = symbols[:, ids[:, 0]].T
        for t, (symbol, _) in enumerate(tokens):
            if is_word(symbol) or symbol in FUNCTIONS:  # It may have been read letter by letter.
                letters = set(text_of(symbol) if is_word(symbol) else symbol[1:])
                known = [self.vocabulary.symbol_ids.get(letter, 0) for letter in letters]
                named[t] += 0.3 * symbols[:, known].sum(1) + 0.01
        match = matched(tokens, Candidates(boxes / seen, chance, named, modifiers[:, ids[:, 1]].T))

        cells = glyphs.cells
        same = np.zeros((len(order), pixels.size // CELL**2), np.float32)
        same[:, cells.place[0]] = cells.same[0, glyphs.leader[0, order]].sigmoid().numpy()
        grid = same.reshape(len(order), len(pixels) // CELL, -1)
        return _Attempt(match, seen / frame.scale.mean(), boxes, grid, frame)


def _owners(ink: np.ndarray, attempt: _Attempt, frame: Frame) -> np.ndarray:
    """For each pixel, 1 more than the number of its inked token, or 0 for clutter."""
    members = attempt.match.members
    y, x = np.nonzero(ink)
    points = frame.apply(np.stack([x, y], 1) + 0.5).astype(np.float32) - 0.5
    boxes = shared_boxes(members, attempt.boxes)[:, None].astype(np.float32)
    outside = np.maximum(boxes[..., :2] - points, points - boxes[..., 2:]).max(-1).clip(0)
    column, row = (points // CELL).astype(int).clip(0, np.subtract(attempt.same.shape[:0:-1], 1)).T
    same = np.stack([attempt.same[own].max(0) for own in members])[:, row, column]
    # Inside a large box, such as a root's, only the cells can tell. A small one speaks for itself.
    snug = 0.35 * np.exp(-(boxes[..., 2:] - boxes[..., :2]).min(-1) / 20)
    scores = same + snug - 0.12 * outside - 10 * (outside > 5)
    owner = np.where(scores.max(0) > 0.2, scores.argmax(0) + 1, 0)

    # A blot that is mostly one symbol's is wholly so, unless it runs far on, as ruling does.
    count, blots, stats, _ = cv2.connectedComponentsWithStats((ink > 60).view(np.uint8))
    blot = blots[y, x].astype(int)
    tally = np.bincount(blot * (len(members) + 1) + owner, minlength=count * (len(members) + 1))
    votes = tally.reshape(count, -1)[:, 1:]
    winner = votes.argmax(1)
    whole = (votes.max(1) > 0.6 * stats[:, 4]) & (votes.max(1) > 0.9 * votes.sum(1))
    whole[0] = False
    near = outside[winner[blot], np.arange(len(blot))] < 9
    owners = np.zeros(ink.shape, np.uint16)
    owners[y, x] = np.where(whole[blot] & near, winner[blot] + 1, owner)
    # A stroke's faint edge goes with its middle.
    middles = cv2.dilate(owners * (blots > 0), np.ones((3, 3), np.uint8))
    return np.where((blots == 0) & (middles > 0), middles, owners)
