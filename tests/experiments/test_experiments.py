import shutil
from pathlib import Path

import alignment
import decodings
import gain
import numpy as np
import pytest
import refinement
import resolution
import rewards
import sat_rmml
from plain import plain_example, spelt_out
from tables import paired

from unscrawl.latex import from_latex
from unscrawl.latex.sat import Token, tokenize
from unscrawl.model_folder import BUNDLED
from unscrawl.synthesis.examples import Example, Grounding
from unscrawl.training.changes import settings_of
from unscrawl.training.recipe import Recipe


@pytest.fixture(scope="module")
def mislabelled(labelled, tmp_path_factory):
    """Four pictures under train/, of which the last shows another formula than its label."""
    folder = tmp_path_factory.mktemp("mislabelled")
    labels = shutil.copytree(labelled, folder / "train") / "labels.txt"
    labels.write_text(labels.read_text().replace("+1", "+7"))
    return folder


@pytest.fixture
def table(capsys):
    def rows(experiment, *arguments):
        experiment.main(list(map(str, arguments)))
        lines = [line for line in capsys.readouterr().out.splitlines() if line.startswith("| ")]
        return {cells[0]: cells[1:] for cells in (line[2:-2].split(" | ") for line in lines)}

    return rows


def test_plain_tokens_are_the_latex_itself():
    plain, positions = spelt_out(tokenize(from_latex(r"\sqrt[3]{R_e}")))
    assert (" ".join(plain), positions) == (r"\sqrt [ 3 ] { R _ { e } }", [0, 2, 5, 8])
    assert spelt_out([Token("x", "}")])[0] == ["x", "}"]


def test_grounding_follows_a_symbol_to_its_plain_position():
    grounding = Grounding(np.array([[0, -1, 1]]), np.ones((1, 3)), np.arange(8).reshape(2, 4))
    example = plain_example(Example(np.zeros((8, 24)), tokenize(from_latex("x^2")), grounding))
    assert example.tokens == list(map(Token, "x^{2}"))
    assert example.grounding.owner.tolist() == [[0, -1, 3]]
    assert example.grounding.boxes[3].tolist() == [4, 5, 6, 7]


def test_a_paired_interval_counts_only_the_samples_that_changed():
    # 12 gains and 4 losses in 400: the standard error is sqrt(16 - 8 ** 2 / 400) / 400.
    before, after = [0] * 12 + [1] * 4 + [1] * 384, [1] * 12 + [0] * 4 + [1] * 384
    assert paired(before, after) == "+2.0 ± 2.0"


def test_the_experiments_on_a_trained_model(table, mislabelled):
    assert table(decodings, mislabelled)["autoregressive"][1] == "75.0"
    assert table(gain, BUNDLED, BUNDLED, f"{mislabelled}:train").popitem()[1][:3] == [
        "75.0",
        "75.0",
        "+0.0 ± 0.0",
    ]
    start, _, end = map(float, table(refinement, mislabelled)["50%"])
    assert end < start
    rows = table(resolution, mislabelled)
    assert "1 wrong answers" in rows
    assert 60 < float(rows["IMS"][0]) < 100


def test_the_ablation_of_sat_and_rmml(table, mislabelled):
    rows = table(sat_rmml, mislabelled, "--split", "train", "--steps", 1)
    assert list(rows)[1:] == ["Neither", "RMML", "SAT", "Both"]
    assert rows["Neither"][:4] != rows["SAT"][:4]


def test_the_ablation_of_alignment(table, mislabelled, tmp_path):
    for split in ("train", "val"):
        shutil.copytree(mislabelled / "train", tmp_path / split)
    rows = table(alignment, "bundled", tmp_path, "--minutes", 0.001)
    assert list(rows)[1:] == ["Labels alone", "Aligned"]
    assert int(rows["Aligned"][0]) > 0 and rows["Labels alone"][2] == "+0.0 ± 0.0"


def test_each_arm_of_impo_changes_one_setting():
    recipe = Recipe.load(Path(__file__).parents[2] / "recipes" / "impo.toml")
    before = settings_of(recipe)
    for name, changes in rewards.ARMS.items():
        after = settings_of(rewards.changed(recipe, name))
        assert sum(after[key] != before[key] for key in before) == len(changes), name


def test_the_ablation_of_rewards(table, mislabelled, tmp_path):
    data = f'dataset = "{mislabelled.as_posix()}"'
    recipe = tmp_path / "recipe.toml"
    recipe.write_text(
        f'output = ""\nstart_from = "bundled"\nsteps = 1\nbatch = 1\n[[data]]\n{data}\n'
        f"[impo]\nupdates = 1\n[optimiser]\nlearning_rate = 1e-6\n[validation]\n{data}"
    )
    rows = table(rewards, recipe, "--minutes", 0.001, "--only", "BLEU")
    assert rows["No RL"][:2] == ["0", "75.0"]
    assert int(rows["BLEU"][0]) > 0
    assert int(rows["Supervised, the control"][0]) > 0
