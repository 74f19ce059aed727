"""A model's graphs, loaded on another core while the caller does something else."""

import os
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from threading import Thread

import numpy as np

from unscrawl.decoding.protocol import Encoding, Runtime
from unscrawl.model_folder import BUNDLED, ModelFolder
from unscrawl.runtime import OnnxRuntime
from unscrawl.sessions import CPU


class ModelLoader:
    """A model folder, with a runtime for each number of threads that has been asked for."""

    def __init__(
        self, model: str | os.PathLike[str] | None, providers: Sequence[str] = (CPU,)
    ) -> None:
        self.folder = ModelFolder.open(BUNDLED if model is None else Path(model))
        self._providers = providers
        self._runtimes: dict[int, Runtime] = {}

    def runtime(self, threads: int) -> Runtime:
        """It returns at once. The first `encode` waits, and raises what loading did."""
        if threads not in self._runtimes:
            self._runtimes[threads] = _BackgroundRuntime(self.folder, threads, self._providers)
        return self._runtimes[threads]


class _BackgroundRuntime:
    def __init__(self, folder: ModelFolder, threads: int, providers: Sequence[str]) -> None:
        self._runtime = Future[Runtime]()

        def load() -> None:
            try:
                self._runtime.set_result(OnnxRuntime(folder, threads, providers))
            except Exception as error:
                self._runtime.set_exception(error)

        # Not an executor, which refuses work once a program's main thread has ended.
        Thread(target=load).start()

    def encode(self, pixels: np.ndarray) -> Encoding:
        return self._runtime.result().encode(pixels)
