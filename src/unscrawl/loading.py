"""A model's graphs, loaded on another core while the caller does something else."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from threading import Thread

import cv2
import numpy as np

from unscrawl.decoding.protocol import Encoding, Runtime
from unscrawl.errors import OptionError
from unscrawl.model_folder import BUNDLED, ModelFolder
from unscrawl.page_maps import page_maps
from unscrawl.reading.cores import Cores
from unscrawl.runtime import OnnxRuntime
from unscrawl.sessions import CPU

_MOST_THREADS = 256


class ModelLoader:
    """A model folder, and its runtimes. The arguments are those of `Recognizer.load`."""

    def __init__(
        self,
        model: str | os.PathLike[str] | None,
        threads: int | None,
        providers: Sequence[str] = (CPU,),
    ) -> None:
        if threads is not None and not 1 <= threads <= _MOST_THREADS:
            raise OptionError(f"threads must be from 1 to {_MOST_THREADS}")
        self.folder = ModelFolder.open(BUNDLED if model is None else Path(model))
        # OpenCV's count allows for affinity and for a container's quota.
        self.threads, self._providers = threads or cv2.getNumberOfCPUs(), providers
        self._runtimes: dict[int, Runtime] = {}

    def runtime(self, alone: bool) -> Runtime:
        """For a picture that has the cores to itself, or for several side by side.

        It returns at once. The first `encode` waits, and raises what loading did.
        """
        threads = Cores(self.threads).for_one_run if alone else 1
        if threads not in self._runtimes:
            # The first has time to spare for the page network, which photos need.
            meanwhile = partial(page_maps, np.zeros((1, 1), np.uint8), threads=threads)
            self._runtimes[threads] = _BackgroundRuntime(
                partial(OnnxRuntime, self.folder, threads, self._providers),
                None if self._runtimes else meanwhile,
            )
        return self._runtimes[threads]


class _BackgroundRuntime:
    def __init__(self, make: Callable[[], Runtime], meanwhile: Callable[[], object] | None) -> None:
        self._runtime, self._meanwhile = Future[Runtime](), meanwhile

        def load() -> None:
            try:
                self._runtime.set_result(make())
            except Exception as error:
                self._runtime.set_exception(error)

        # Not an executor, which refuses work once a program's main thread has ended.
        Thread(target=load).start()

    def encode(self, pixels: np.ndarray) -> Encoding:
        if self._meanwhile and not self._runtime.done():
            self._meanwhile()
        return self._runtime.result().encode(pixels)
