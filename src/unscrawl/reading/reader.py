"""Each line of a picture in turn: encode, decode, and put the results together."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count

import numpy as np

from unscrawl.decoding.options import STEPS, Options, filtered
from unscrawl.decoding.protocol import Runtime
from unscrawl.decoding.rescoring import rescored
from unscrawl.decoding.samplers import METHODS, Task
from unscrawl.errors import NoHandwritingError
from unscrawl.inputs.sources import Page
from unscrawl.model_folder import Manifest
from unscrawl.reading.answers import Decoded, result_of
from unscrawl.reading.cores import Cores
from unscrawl.reading.layout import layout_of
from unscrawl.reading.lines import assembled
from unscrawl.reading.omissions import omissions
from unscrawl.reading.pieces import Encode, Piece
from unscrawl.reading.scales import encoded_at_best_scale
from unscrawl.result import Result, box_round, mapped_box

_POSITIONS_A_PIECE = 10_000
_TRUST_IN_A_PART = 0.5
_ILLEGIBLE = "no handwriting found that could be read; words must be in the Latin script"


@dataclass(frozen=True)
class Reader:
    manifest: Manifest
    runtime: Runtime
    cores: Cores = field(default_factory=Cores)
    runtime_for_lines: Callable[[], Runtime] | None = None
    """Gives one with a single thread. Runs side by side would compete for a shared pool."""

    def read(self, page: Page, options: Options, pins: Mapping[int, str]) -> Result:
        page = page.for_levels(self.manifest.preprocessing.ink)
        layout = layout_of(page, self._encoder, self.cores, options.tell_print)
        pieces = [piece for row in layout.rows for piece in row]
        starts = count(0, _POSITIONS_A_PIECE)

        def read(piece: Piece, start: int) -> Result | float:
            """If it is read as nothing, the chance that it was no line of writing."""
            decoded = self._decoded(piece, options, {at - start: s for at, s in pins.items()})
            try:
                result = result_of(decoded, self.manifest, options.alphabet())
            except NoHandwritingError:
                chance = decoded.probability
                return float(self.manifest.formula_calibration(chance, chance))
            if lost := omissions(
                piece, [*(symbol.box for symbol in result.symbols), *result.unread]
            ):
                confidence = round(_TRUST_IN_A_PART * result.confidence, 4)
                result = replace(result, confidence=confidence, unread=(*result.unread, *lost))
            # A pen's strokes are not print, however neat they look.
            return _placed(result, piece._replace(printed=False) if page.penned else piece, start)

        jobs = list(zip(pieces, starts, strict=False))
        outcomes = iter(self.cores.each(lambda job: read(*job), jobs))
        rows, none_lost = [], layout.trust
        for row in layout.rows:
            rows.append(results := list[Result]())
            for piece, outcome in zip(row, outcomes, strict=False):
                if isinstance(outcome, Result):
                    results.append(outcome)
                    boxes = outcome.unread
                else:
                    none_lost *= outcome
                    corners = np.array([(0, 0), piece.writing.ink.shape[::-1]])
                    boxes = (box_round(piece.writing.frame.undo(corners)),)
                layout.unread += (mapped_box(piece.to_source, box) for box in boxes)
        if not any(rows):
            raise NoHandwritingError(_ILLEGIBLE)
        result = assembled(list(filter(None, rows)), none_lost)
        return replace(result, turn=layout.turn, unread=tuple(layout.unread))

    def _encoder(self, alone: bool) -> Encode:
        runtime = self.runtime if alone or not self.runtime_for_lines else self.runtime_for_lines()
        preprocessing = self.manifest.preprocessing
        return partial(encoded_at_best_scale, runtime=runtime, preprocessing=preprocessing)

    def _decoded(self, piece: Piece, options: Options, pins: Mapping[int, str]) -> Decoded:
        encoded, vocabulary = piece.encoded, self.manifest.vocabulary
        step = filtered(encoded.step, vocabulary, options.alphabet(), pins)
        task = Task(step, encoded.encoding.length, vocabulary, options.steps or STEPS)
        method = METHODS[options.method(self.manifest.decoding)]
        drafts = rescored(list(method(task)), vocabulary, self.manifest.ngram_weight)
        return Decoded(encoded.encoding, encoded.frame, drafts, piece.writing, piece.boxes)


def _placed(result: Result, piece: Piece, start: int) -> Result:
    """With its boxes in the source's coordinates, and its positions counted from `start`."""
    symbols = result.symbols
    if start or not np.array_equal(piece.to_source, np.eye(3)):
        symbols = tuple(
            replace(s, box=mapped_box(piece.to_source, s.box), position=start + s.position)
            for s in symbols
        )
    return replace(result, symbols=symbols, printed=piece.printed)
