"""released/ holds a tiny run of each released format, as that release wrote it."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from handwriting import glyph_file

from unscrawl.inputs.sources import only_page
from unscrawl.model_folder import ModelFolder
from unscrawl.network.graphs import TorchRuntime
from unscrawl.runtime import OnnxRuntime
from unscrawl.training.checkpoint import CHECKPOINT, Checkpoint
from unscrawl.training.cluster import Cluster
from unscrawl.training.export import stored_network
from unscrawl.training.loop import steps
from unscrawl.training.recipe import Recipe
from unscrawl.training.start import prepared

pytestmark = pytest.mark.parametrize(
    "released", sorted(Path(__file__).with_name("released").iterdir()), ids=lambda path: path.name
)


def test_its_weights_still_compute_what_its_graphs_do(released, picture):
    folder = ModelFolder.open(released / "run" / "model")
    pixels = only_page(picture("x+2")).writing().scaled(folder.manifest.preprocessing)[0]
    runtimes = OnnxRuntime(folder, 1), TorchRuntime(stored_network(folder).eval())
    then, now = (runtime.encode(pixels) for runtime in runtimes)
    tokens = np.random.default_rng(0).integers(-1, 9, (then.length, 2))
    for causal in (False, True):
        np.testing.assert_allclose(*(e.step(tokens, causal)[0] for e in (then, now)), atol=2e-3)


def test_its_run_resumes(released, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(released, tmp_path / "copy"))
    glyph_file(Path())
    recipe, saved = Recipe.load(Path("recipe.toml")), Checkpoint.load(Path("run", CHECKPOINT))
    with Cluster.joined() as cluster:
        trainer, mixture = prepared(replace(recipe, steps=recipe.steps + 2), cluster)
        torch.testing.assert_close(trainer.checkpoint().parts, saved.parts, rtol=0, atol=0)
        assert len(list(steps(trainer, mixture))) == 2


def test_its_run_resumes_with_settings_that_were_retired(released, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(shutil.copytree(released, tmp_path / "copy"))
    glyph_file(Path())
    path = Path("recipe.toml")
    retired = "[objective]\ndistilled = 0.6\nby_doubt = 0.5"
    path.write_text(path.read_text().replace("[objective]", retired))
    recipe = Recipe.load(path)
    assert "objective.distilled has no effect" in caplog.text
    with Cluster.joined() as cluster:
        trainer, mixture = prepared(replace(recipe, steps=recipe.steps + 2), cluster)
        assert len(list(steps(trainer, mixture))) == 2
