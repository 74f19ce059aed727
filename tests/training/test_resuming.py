"""A run never loses or mixes up what is in its output folder."""

import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from unscrawl.errors import OptionError
from unscrawl.model_folder import BUNDLED, ModelFolder
from unscrawl.network.graphs import EncoderGraph
from unscrawl.synthesis.sources import Source
from unscrawl.training.checkpoint import CHECKPOINT, Checkpoint
from unscrawl.training.cluster import Cluster
from unscrawl.training.export import network_config, stored_weights
from unscrawl.training.impo import ImpoConfig
from unscrawl.training.loop import steps
from unscrawl.training.recipe import Recipe
from unscrawl.training.run import train
from unscrawl.training.start import prepared

CPU = Cluster(0, 1, torch.device("cpu"))
TINY_MODEL = Path(__file__).with_name("released") / "format-1" / "run" / "model"


def trained(recipe):
    """Without the slow export."""
    trainer, mixture = prepared(recipe, CPU)
    recipe.output.mkdir(exist_ok=True)
    list(steps(trainer, mixture))
    return trainer


@pytest.fixture
def tuning(tiny_recipe, tmp_path):
    parent = shutil.copytree(TINY_MODEL, tmp_path / "parent" / "model")
    return replace(Recipe.load(tiny_recipe("steps = 2")), start_from=str(parent))


@pytest.mark.parametrize("keep", [False, True])
def test_a_run_can_keep_its_parents_batch_statistics(tuning, keep):
    before = stored_weights(tuning.parent())
    after = trained(replace(tuning, keep_statistics=keep)).average.state_dict()
    statistics = [name for name in before if ".running_" in name]
    assert all(torch.equal(before[name], after[name]) for name in statistics) == keep


@pytest.mark.parametrize("impo", [None, ImpoConfig()])
def test_a_checkpoint_needs_nothing_but_itself(tuning, impo):
    recipe = replace(tuning, impo=impo)
    before = trained(recipe).checkpoint().parts
    shutil.copytree(BUNDLED, recipe.start_from, dirs_exist_ok=True)
    after = prepared(replace(recipe, steps=4), CPU)[0].checkpoint().parts
    torch.testing.assert_close(after, before, rtol=0, atol=0)
    assert ("reference" in after) == bool(impo)


@pytest.mark.parametrize("parent_changed", [False, True])
def test_an_early_impo_checkpoint_finds_a_reference(tuning, parent_changed, caplog):
    recipe, path = replace(tuning, impo=ImpoConfig()), tuning.output / CHECKPOINT
    saved = trained(recipe).checkpoint()
    del saved.parts["reference"]
    replace(saved, settings={}).save(path)
    name = "decoder.previous.weight"
    expected = stored_weights(recipe.parent())[name].float()
    if parent_changed:
        shutil.copytree(BUNDLED, recipe.start_from, dirs_exist_ok=True)
        expected = saved.parts["average"][name]
    resumed = prepared(replace(recipe, steps=4), CPU)[0]
    assert torch.equal(resumed.checkpoint().parts["reference"][name], expected)
    assert ("is gone" in caplog.text) == parent_changed


def test_a_run_never_overwrites_a_model(tuning, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "parent")
    for output in ("parent", "link"):
        with pytest.raises(OptionError, match="which it starts from"):
            train(replace(tuning, output=tmp_path / output))
    with pytest.raises(OptionError, match="there already"):
        train(replace(tuning, output=tmp_path / "parent", start_from=None))


def test_a_changed_recipe_is_honoured_or_named(tuning, labelled, caplog):
    caplog.set_level("INFO")
    known = trained(tuning).manifest.vocabulary.symbols
    slower = replace(tuning, optimiser=replace(tuning.optimiser, learning_rate=1e-5))
    with pytest.raises(OptionError, match=r"finished with another optimiser\.learning_rate"):
        prepared(slower, CPU)
    with pytest.raises(OptionError, match="began with another start_from"):
        prepared(replace(tuning, steps=4, start_from="bundled"), CPU)
    with pytest.raises(OptionError, match="began with another impo"):
        prepared(replace(tuning, steps=4, impo=ImpoConfig()), CPU)

    more = shutil.copytree(labelled, tuning.output.with_name("more"))
    (more / "labels.txt").write_text("0.png\t2x+\\wp\n")
    resumed = trained(replace(slower, steps=4, data=(Source(dataset=more),)))
    assert "with new data, with new optimiser.learning_rate" in caplog.text
    assert resumed.manifest.vocabulary.symbols == (*known, r"\wp")
    assert resumed.optimisers[0].param_groups[0]["lr"] <= 1e-5


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no process groups")
def test_stopping_every_process_of_a_run_saves_it(tiny_recipe):
    recipe = tiny_recipe("minutes = 10\nworkers = 1\ncheckpoint_seconds = 9999")
    code = f"""if __name__ == "__main__":
        from pathlib import Path
        from unscrawl.training.run import train
        from unscrawl.training.recipe import Recipe
        path = Path({str(recipe)!r})
        train(Recipe.load(path), lambda *_: path.with_suffix(".toml.on").touch())"""
    with subprocess.Popen([sys.executable, "-c", code], start_new_session=True) as process:
        while not recipe.with_suffix(".toml.on").exists():
            assert process.poll() is None
            time.sleep(0.1)
        os.killpg(process.pid, signal.SIGTERM)
        try:
            process.wait(120)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    assert Checkpoint.load(recipe.parent / "run" / CHECKPOINT).progress.step >= 1


def test_fine_tuning_recalibrates_on_what_it_holds_out(picture, tiny_recipe, tmp_path, monkeypatch):
    written = []
    monkeypatch.setattr("unscrawl.training.run.export", lambda _, m, *__: written.append(m))
    for n in range(20):
        picture("2x+3", n).save(tmp_path / f"{n}.png")
    # The held-out labels are wrong, and no other has a 4.
    labels = (f"{n}.png\t2x+{4 if n % 5 == 4 else 3}\n" for n in range(20))
    (tmp_path / "labels.txt").write_text("".join(labels))
    recipe = Recipe.load(tiny_recipe('steps = 1\nstart_from = "bundled"'))
    still = replace(recipe.optimiser, learning_rate=0)
    recipe = replace(recipe, data=(Source(dataset=tmp_path),), optimiser=still)
    assert prepared(recipe, CPU)[1].contents[0].items == [n for n in range(20) if n % 5 != 4]
    train(recipe)
    before = ModelFolder.open(BUNDLED).manifest.formula_calibration
    assert written[0].formula_calibration(0.95) < before(0.95) - 0.2


def test_a_grown_network_starts_by_computing_what_its_parent_does(tuning):
    parent = prepared(tuning, CPU)[0]
    shape = network_config(parent.manifest)
    larger = replace(shape, blocks=(1, 1, 2, 2), cell_layers=2, glyph_layers=3, feed_forward=96)
    child = prepared(replace(tuning, grow=True, network=larger), CPU)[0]
    assert network_config(child.manifest) == larger
    pixels = (255 * (torch.rand(32, 64, generator=torch.Generator()) > 0.8)).byte()
    before, after = (EncoderGraph(trainer.average)(pixels) for trainer in (parent, child))
    torch.testing.assert_close(after, before, rtol=1e-4, atol=1e-4)

    for wrong in ({"width": 96}, {"blocks": (0, 0, 2, 2)}):
        with pytest.raises(OptionError, match=f"network.{next(iter(wrong))} must be"):
            prepared(replace(tuning, grow=True, network=replace(shape, **wrong)), CPU)
