"""A model on disk: a manifest, the weights, and two ONNX graphs that use them."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from unscrawl.decoding.calibration import Calibration
from unscrawl.errors import ModelError, OptionError
from unscrawl.inputs.writing import Preprocessing
from unscrawl.latex.vocabulary import Vocabulary
from unscrawl.settings import from_table

FORMAT = 1
BUNDLED = Path(__file__).parent / "model"
MANIFEST, WEIGHTS = "manifest.json", "weights.safetensors"
ENCODER, DECODER = "encoder.onnx", "decoder.onnx"


@dataclass(frozen=True)
class Stage:
    """One training run that the weights went through."""

    data: tuple[str, ...]
    samples: int
    minutes: float
    hardware: str
    method: str = "supervised"


@dataclass(frozen=True)
class Manifest:
    vocabulary: Vocabulary
    preprocessing: Preprocessing
    network: dict[str, Any]
    decoding: str = "mask-predict"
    """The method that reading uses unless told otherwise."""
    formula_calibration: Calibration = field(default_factory=Calibration)
    symbol_calibration: Calibration = field(default_factory=Calibration)
    history: tuple[Stage, ...] = ()
    sha256: dict[str, str] = field(default_factory=dict)
    format: int = FORMAT
    ngram_weight: float = 0.0
    """That of the bundled n-grams, against the model's own log-probability of a doubtful symbol."""


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: Path) -> ModelFolder:
        try:
            table = json.loads((path / MANIFEST).read_bytes())
            if table["format"] != FORMAT:
                raise ModelError(f"{path}: a model of format {table['format']}; upgrade unscrawl")
            return cls(path, from_table(Manifest, table))
        except OSError:
            raise ModelError(f"{path}: not a model folder (no readable {MANIFEST})") from None
        except (ValueError, KeyError, TypeError, OptionError) as error:
            raise ModelError(f"{path / MANIFEST}: damaged ({error})") from None

    def read(self, name: str) -> bytes:
        """One of the model's files, checked against the manifest."""
        try:
            data = (self.path / name).read_bytes()
        except OSError as error:
            raise ModelError(f"{self.path / name}: {error.strerror}") from None
        if hashlib.sha256(data).hexdigest() != self.manifest.sha256.get(name):
            raise ModelError(f"{self.path / name}: damaged (it differs from the manifest's hash)")
        return data


def write_model(path: Path, manifest: Manifest, files: dict[str, bytes]) -> None:
    """Write a model folder. What was there is replaced only once every new file is whole."""
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    text = json.dumps(asdict(manifest) | {"sha256": hashes}, indent=1) + "\n"
    files = files | {MANIFEST: text.encode()}
    path.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (path / f"{name}.partial").write_bytes(data)
    for name in files:
        (path / f"{name}.partial").replace(path / name)
