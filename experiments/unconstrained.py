"""Decoding as the paper does it: every step of random re-masking, and no grammar."""

from contextlib import suppress

import numpy as np
from plain import spelt_out

from unscrawl.decoding.samplers import Draft, Task, remasking
from unscrawl.errors import InputError
from unscrawl.evaluation.outcomes import Outcome
from unscrawl.evaluation.scores import score_sample
from unscrawl.inputs.sources import only_page
from unscrawl.reading.scales import encoded_at_best_scale


class _Unconstrained(Task):
    def draft(self, prediction):
        return Draft(prediction.best(), prediction)


class Picture:
    """A sample, encoded once for any number of decodings. One with no writing reads as nothing."""

    def __init__(self, sample, runtime, manifest):
        self.sample, self.vocabulary, self.encoded = sample, manifest.vocabulary, None
        with suppress(InputError):
            writing = only_page(sample.content).for_levels(manifest.preprocessing.ink).writing()
            self.encoded = encoded_at_best_scale(writing, False, runtime, manifest.preprocessing)

    def scored(self, tokens):
        latex = " ".join(spelt_out(self.vocabulary.decode(tokens))[0])
        return score_sample(
            Outcome(self.sample.name, self.sample.label, latex, self.sample.problem)
        )

    def drafts(self, steps, seed=0, start=None):
        """The tokens after each step, from `start` or else from a fully masked sequence."""
        if self.encoded is None:
            return [np.zeros((0, 2), int)] * steps
        length = self.encoded.encoding.length
        task = _Unconstrained(self.encoded.step, length, self.vocabulary, steps)
        start = task.masked() if start is None else start
        rng = np.random.default_rng([seed, *self.sample.name.encode()])
        return [draft.tokens for draft in remasking(task, start, rng)]
