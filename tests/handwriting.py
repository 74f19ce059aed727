"""Glyphs drawn for these tests, so that they need no data set."""

import gzip
import json
from random import Random

import numpy as np

from unscrawl import Ink
from unscrawl.latex import from_latex
from unscrawl.synthesis.allographs import curve
from unscrawl.synthesis.drawing import distorted
from unscrawl.synthesis.glyph_bank import GlyphBank
from unscrawl.synthesis.hand import Hand
from unscrawl.synthesis.layout import write

# Strokes are split by "|". A curve passes through each x,y point, and a doubled one is a corner.
CURVES = {
    "0": "4,0 1,2 0,6 2,10 5,8.5 6,4 4.5,0.3 3,0.6",
    "1": "0,3 3,0 3,0 2.8,5 2.6,10",
    "2": "0.5,2 3,0 5.5,2 4,6 0,10 0,10 3,9.7 6.5,9.8",
    "3": "0.5,1 3,0 5.3,2 2.3,4.7 2.3,4.7 5.7,6.8 3.5,9.8 0,9",
    "4": "3,0 0,6.5 0,6.5 7,6.3 | 5,2 4.8,6 4.7,10",
    "a": "6,1.5 3.5,0.2 0.5,3 0.8,7.5 4,6.5 6,1 6,1 6.2,6 8,8",
    "b": "0.6,0 0.3,5 0,10 0,10 1,6 3.8,5.2 5,7.5 3,9.9 0.2,9.6",
    "c": "6,1 3.5,0 0.5,3 1,7 4,8 6.5,6.8",
    "d": "4.6,5.8 2.3,5 0,7.5 1.3,10 4.2,8 5,0 5,0 4.8,6 5.6,10",
    "x": "0,0.4 2,1.5 4.5,6 7,8 | 6.6,0 3.5,4 0.2,8",
    "y": "0,0 1,3 3,4.6 | 5.6,0 3.4,5 0.6,10",
    "+": "0,4.1 4,4 8,3.8 | 4.1,0 4,4 3.8,8",
    "-": "0,0.3 4,0 8,0.1",
    "=": "0,0.2 4,0 8,0.1 | 0.2,3.4 4,3.3 8.2,3.1",
    "(": "3,0 0.6,3.5 0.4,7.5 2.6,12",
    ")": "0,0 2.4,3.8 2.5,8 0,12",
    r"\{": "4,0 2.2,1 2.2,5 0,6.5 0,6.5 2.2,8 2.1,12 4,13",
    r"\pm": "0,3.1 7,2.9 | 3.6,0 3.4,6 | 0,8 7.2,7.8",
    r"\int": "6,1 4.8,0 3.6,2.5 2.9,12 1.6,16 0,15",
    r"\sqrt": "0,6 1,5.4 1,5.4 2.4,10 2.4,10 4,0.3 4,0.3 12,0.1 20,0",
}


def _curve(text):
    points = np.array([point.split(",") for point in text.split()], float)
    return curve(points).tolist()


def glyph_file(folder):
    path = folder / "glyphs.jsonl.gz"
    records = [
        {"symbol": symbol, "strokes": [_curve(stroke) for stroke in text.split("|")]}
        for symbol, text in CURVES.items()
    ]
    path.write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))
    return path


def glyph_bank(folder):
    bank = GlyphBank()
    bank.add_file(glyph_file(folder))
    return bank


def neat_ink(latex, bank, seed=0):
    hand = Hand(bank, Random(seed))
    hand.unsteadiness, hand.gap, hand.x_height, hand.script_size = 0.4, 0.3, 0.62, 0.6
    hand.rise, hand.drop, hand.clearance, hand.operator_size = 0, 0.1, 0.2, 1
    hand.quick = hand.quick_if_few = hand.touching = hand.tuck = 0
    hand.fickleness = 0.6
    strokes = distorted(write(from_latex(latex), hand).glyphs, np.random.default_rng(seed), 0.5)
    return Ink(np.split((40 * strokes.points).round(1), strokes.ends[:-1]))


def inkml(ink, inside=""):
    traces = "".join(
        f'<trace id="{n}">{", ".join(f"{x} {y}" for x, y in stroke)}</trace>\n'
        for n, stroke in enumerate(ink.strokes)
    )
    return f'<ink xmlns="http://www.w3.org/2003/InkML">\n{inside}{traces}</ink>\n'
