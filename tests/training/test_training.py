import json
import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import unscrawl
from unscrawl.errors import OptionError
from unscrawl.latex.vocabulary import MASK
from unscrawl.model_folder import ModelFolder
from unscrawl.network.graphs import TorchRuntime
from unscrawl.runtime import OnnxRuntime
from unscrawl.synthesis.sources import Source
from unscrawl.training.checkpoint import CHECKPOINT, Checkpoint
from unscrawl.training.export import stored_network
from unscrawl.training.recipe import Recipe
from unscrawl.training.run import train
from unscrawl.training.supervised import Objective, Supervised, _mutual_kl

RECIPES = Path(__file__).parents[2] / "recipes"


def curve(output, name):
    events = EventAccumulator(str(output / "tensorboard"), purge_orphaned_data=True).Reload()
    return {event.step: event.value for event in events.Scalars(name)}


def test_a_killed_run_resumes_learns_and_ends_in_a_model(run, tiny_recipe, labelled):
    recipe = tiny_recipe(
        "steps = 90\ncheckpoint_seconds = 0", f'[validation]\ndataset = "{labelled.as_posix()}"'
    )
    output = recipe.parent / "run"
    with subprocess.Popen([sys.executable, "-m", "unscrawl", "train", recipe]) as process:
        while not (
            (output / CHECKPOINT).exists()
            and Checkpoint.load(output / CHECKPOINT).progress.step > 5
        ):
            assert process.poll() is None
            time.sleep(0.05)
        process.kill()
    step = Checkpoint.load(output / CHECKPOINT).progress.step
    assert step < 90

    done = run("train", recipe)
    assert f"resuming from step {step}" in done.stderr
    assert Checkpoint.load(output / CHECKPOINT).progress.step == 90
    losses = curve(output, "train/loss")
    assert losses[90] < 0.7 * losses[step + 1]
    assert 90 in curve(output, "validation/hybrid/cer")
    answer = run("read", labelled / "0.png", "--model", done.stdout.strip(), "--json")
    assert json.loads(answer.stdout)["symbols"]


def test_fine_tuning_the_bundled_model_learns_a_new_symbol_from_pictures(picture, tmp_path):
    for n in range(6):
        picture(f"{n % 3 + 2}+y", n).save(tmp_path / f"{n}.png")
    (tmp_path / "labels.txt").write_text("".join(f"{n}.png {n % 3 + 2}+\\wp\n" for n in range(6)))
    recipe = Recipe.load(RECIPES / "own-hand.toml")
    recipe = replace(
        recipe, output=tmp_path / "run", data=(Source(dataset=tmp_path),), steps=50, batch=4
    )
    recipe = replace(
        recipe, optimiser=replace(recipe.optimiser, learning_rate=1e-3, warmup_steps=2)
    )
    recognizer = unscrawl.Recognizer.load(train(recipe))
    assert recognizer.read(picture("3+y", 99)).latex == r"3+\wp"
    bundled = unscrawl.Recognizer.load().folder.manifest
    assert recognizer.folder.manifest.history[:-1] == bundled.history


def test_the_papers_recipe_runs_at_reduced_size(labelled, tmp_path):
    paper = Recipe.load(RECIPES / "paper.toml")
    small = replace(paper.network, width=32, vit_layers=1, vit_heads=2, decoder_layers=2, length=12)
    data, square = (
        (Source(dataset=labelled, augment=False),),
        replace(paper.preprocessing, square=32),
    )
    recipe = replace(paper, output=tmp_path, data=data, network=small, preprocessing=square)
    recipe = replace(recipe, validation=None, dino=None, steps=3, workers=2)
    folder = ModelFolder.open(train(recipe))
    assert [value > 0 for value in curve(tmp_path, "train/mutual").values()] == [True] * 3

    network = stored_network(folder).eval()
    pixels, masked = np.eye(32, dtype=np.uint8) * 255, np.full((12, 2), -1)
    runtimes = OnnxRuntime(folder, 1), TorchRuntime(network)
    np.testing.assert_allclose(
        *(r.encode(pixels).step(masked, False).symbols for r in runtimes), atol=1e-3
    )


def test_two_processes_match_one_and_resume_alike(tiny_recipe):
    torchrun = [
        "torch.distributed.run",
        "--standalone",
        "--local-addr=127.0.0.1",
        "--nproc-per-node=2",
        "-m",
    ]
    weights = []
    for launcher in ([], torchrun):
        recipe = tiny_recipe("steps = 2\nshards = 2")
        saved = recipe.parent / "run" / CHECKPOINT
        command = [sys.executable, "-m", *launcher, "unscrawl", "train", recipe]
        for steps in (2, 4):
            recipe.write_text(recipe.read_text().replace("\nsteps = 2", f"\nsteps = {steps}"))
            with subprocess.Popen(command, env=os.environ | {"OMP_NUM_THREADS": "1"}) as process:
                while not (saved.exists() and Checkpoint.load(saved).progress.step == steps):
                    assert process.poll() is None
                    time.sleep(0.1)
                time.sleep(0.5)
                process.terminate()  # The export is slow, and tested elsewhere.
        weights.append(Checkpoint.load(saved).parts["network"])
    for name, alone in weights[0].items():
        if "running" not in name and "tracked" not in name:
            torch.testing.assert_close(weights[1][name], alone, atol=1e-5, rtol=0)


def test_the_time_budget_ends_a_run(tiny_recipe, monkeypatch):
    monkeypatch.setattr("unscrawl.training.run.export", lambda *_: None)
    recipe = Recipe.load(tiny_recipe("minutes = 0.02\nsteps = 100_000"))
    train(recipe)
    progress = Checkpoint.load(recipe.output / CHECKPOINT).progress
    assert progress.seconds >= 1.2
    assert progress.step < 1000
    with pytest.raises(OptionError, match="another network"):
        train(replace(recipe, network=replace(recipe.network, width=24)))


def test_mutual_learning_is_kl_both_ways_with_the_target_detached():
    p, q = torch.tensor([0.7, 0.2, 0.1]), torch.tensor([0.3, 0.3, 0.4])
    logits = torch.stack([p, q]).log()[None, :, None].requires_grad_()
    loss = _mutual_kl(logits).sum()
    loss.backward()
    assert loss.item() == pytest.approx(float(((p - q) * (p / q).log()).sum()))
    torch.testing.assert_close(logits.grad[0, :, 0], torch.stack([p - q, q - p]))


def test_a_share_of_the_examples_is_masked_fully():
    objective = Supervised(torch.nn.Module(), Objective(fully_masked=0.2))
    torch.manual_seed(0)
    views = objective._masked(torch.ones(2000, 100, 2, dtype=torch.long), 2)
    assert (views == MASK).flatten(1).all(1).float().mean() == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize("file", sorted(RECIPES.glob("*.toml")), ids=lambda file: file.name)
def test_the_recipes_load(file):
    assert Recipe.load(file).data


@pytest.mark.parametrize(
    ("top", "message"),
    [
        ("", "budget"),
        ("stepz = 1", "unknown setting stepz"),
        ('steps = "1"', "steps must be a whole"),
        ("steps =", "line"),
    ],
)
def test_mistakes_in_a_recipe_are_named(tiny_recipe, top, message):
    with pytest.raises(OptionError, match=f"recipe.toml: .*{message}"):
        Recipe.load(tiny_recipe(top))
