"""Steps until the budget is spent or a stop is asked for, with checkpoints."""

import logging
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from unscrawl.synthesis.stream import Mixture
from unscrawl.training.checkpoint import CHECKPOINT
from unscrawl.training.learner import Learner

log = logging.getLogger("unscrawl")

type OnStep = Callable[[float, str], None]
"""Takes the progress, from 0 to 1, and a line of figures."""


def steps(trainer: Learner, mixture: Mixture) -> Iterator[dict[str, float]]:
    """Yields each step's figures. On SIGINT or SIGTERM it saves, then raises KeyboardInterrupt."""
    recipe, cluster, done = trainer.recipe, trainer.cluster, trainer.progress
    streams = trainer.streams(mixture)
    clock, saved = time.monotonic(), done.seconds
    # Workers ignore signals, and end only when nothing refers to their stream.
    with _stop_requests() as requests, ExitStack() as cleanup:
        cleanup.callback(streams.clear)
        while recipe.progress(done.step, done.seconds) < 1:
            batches = {shard: next(streams[shard]) for shard in streams}
            figures = trainer.step(batches)
            elapsed, clock = time.monotonic() - clock, time.monotonic()
            count = sum(len(batch.pixels) for batch in batches.values())
            # Every process must take the same decisions, so they share one clock.
            samples, seconds, stop = cluster.total(count, elapsed / cluster.size, len(requests))
            done.samples += int(samples)
            done.seconds += seconds
            finished = recipe.progress(done.step, done.seconds) == 1
            if stop or finished or done.seconds - saved >= recipe.checkpoint_seconds:
                saved = done.seconds
                if cluster.rank == 0:
                    trainer.checkpoint().save(recipe.output / CHECKPOINT)
            if stop:
                log.info("stopped at step %d; the same command resumes", done.step)
                raise KeyboardInterrupt
            yield figures | {"samples_a_second": samples / seconds}


@contextmanager
def _stop_requests() -> Iterator[list[int]]:
    requests: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(n, lambda number, _: requests.append(number)) for n in numbers]
    try:
        yield requests
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)
