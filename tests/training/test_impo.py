import copy
import math
from collections import Counter
from dataclasses import replace
from itertools import chain, islice, repeat

import numpy as np
import pytest
import torch

from unscrawl.latex.vocabulary import MASK
from unscrawl.training.cluster import Cluster
from unscrawl.training.impo import Impo, ImpoConfig, advantages, policy_losses
from unscrawl.training.recipe import Recipe
from unscrawl.training.rollouts import Policy, seen_by
from unscrawl.training.start import prepared
from unscrawl.training.trainer import Trainer

CPU = Cluster(0, 1, torch.device("cpu"))


@pytest.fixture(scope="module")
def half_trained(tiny_recipe):
    """A tiny model that reads poorly, and batches that it has not seen."""
    trainer, mixture = prepared(Recipe.load(tiny_recipe("steps = 1000")), CPU)
    batches = trainer.streams(mixture)[0]
    for batch in islice(batches, 100):
        trainer.step({0: batch})
    return trainer, list(islice(batches, 60))


def policy_for(half_trained, arranges):
    trainer, batches = half_trained
    network = copy.deepcopy(trainer.network).eval()
    return Policy(network, seen_by(network, batches[0].pixels[:1], arranges))


def test_the_loss_by_hand():
    # Rewards 1 and 0 have a standard deviation of 1/√2, so the advantages are ±1/√2.
    ratios = torch.tensor([[[1.5, 0.9, 1.0], [0.5, 1.4, 99.0]]])
    taken = torch.tensor([[[True, True, True], [True, True, False]]])
    divergence = torch.tensor([[[0.3, 0.0, 0.0], [0.2, 0.4, 99.0]]])
    arguments = ratios.log(), torch.zeros(1, 2, 3), divergence, taken, torch.tensor([[1.0, 0.0]])
    losses, clipped = policy_losses(*arguments, ImpoConfig(clip=0.2, kl=0.5))
    gain = ((1.2 + 0.9 + 1.0) - (0.8 + 1.4)) / 2 / math.sqrt(2)
    assert losses["policy"].item() == pytest.approx(-gain, rel=1e-3)
    assert losses["reference"].item() == pytest.approx(0.5 * (0.3 + 0.6) / 2)
    assert clipped.item() == pytest.approx(2 / 5)

    losses, clipped = policy_losses(*arguments, ImpoConfig(algorithm="reinforce"))
    assert losses["policy"].item() == pytest.approx(-0.5 * (3.4 - 1.9) / 2)
    assert clipped == 0


def test_equal_rewards_give_no_advantage():
    assert not advantages(torch.tensor([[0.5, 0.5], [1.0, 1.0]]), "grpo").any()


@torch.no_grad()
def test_causal_samples_come_as_often_as_their_probability_says(half_trained):
    torch.manual_seed(0)
    policy = policy_for(half_trained, arranges=False)
    paths = policy.sample_causally(4000)
    chances = paths.log_probability(policy.distributions(paths)).sum(-1).exp()[0]
    answers = [answer.numpy().tobytes() for answer in paths.answers[0]]
    for answer, count in Counter(answers).most_common(5):
        expected = 4000 * chances[answers.index(answer)].item()
        assert abs(count - expected) < 4 * math.sqrt(expected) + 2


@torch.no_grad()
def test_a_diffusion_steps_probability_is_that_of_the_tokens_it_keeps(half_trained):
    policy = policy_for(half_trained, arranges=False)
    paths = policy.sample_by_diffusion(3, 3)
    distributions = policy.distributions(paths)
    assert (paths.inputs[:, :, 0] == MASK).all()
    for sample, step in np.ndindex(3, 2):
        following = paths.inputs[0, sample, step + 1]
        expected = sum(
            float(distributions.tokens[kind][0, sample, step, position, following[position, kind]])
            for position, kind in (following != MASK).nonzero().tolist()
        )
        assert paths.log_probability(distributions)[0, sample, step] == pytest.approx(
            expected, abs=1e-4
        )


@pytest.mark.parametrize("arranges", [False, True])
def test_only_the_layers_that_act_get_a_gradient(half_trained, arranges):
    trainer, batches = half_trained
    network = copy.deepcopy(trainer.network)
    network.zero_grad()
    impo = Impo(network, trainer.manifest.vocabulary, ImpoConfig(arranges=arranges))
    impo(impo.roll_out(batches[0]))[0]["policy"].backward()
    moved = {n for n, p in network.named_parameters() if p.grad is not None and p.grad.any()}
    assert not any(name.startswith("encoder.cells.") for name in moved)
    assert any(name.startswith("encoder.") for name in moved) == arranges
    assert ({"encoder.role.weight", "encoder.order.weight"} < moved) == arranges
    assert "decoder.previous.weight" in moved


def test_groups_with_equal_rewards_are_left_out(half_trained, monkeypatch):
    trainer, batches = half_trained
    impo = Impo(copy.deepcopy(trainer.network), trainer.manifest.vocabulary, ImpoConfig(group=2))
    rewards = chain([[1.0, 1.0], [1.0, 0.0]], repeat([0.0, 0.0]))
    monkeypatch.setattr(impo, "_rewards", lambda *_: next(rewards))
    rollouts = impo.roll_out(batches[0])
    assert rollouts.rewards.tolist() == [[1.0, 0.0]]
    assert rollouts.figures["reward"] == pytest.approx(1.5 / len(batches[0].pixels))
    assert impo(rollouts)[0]["reference"].item() == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("decoder", ["autoregressive", "diffusion"])
def test_grpo_raises_the_reward(half_trained, decoder):
    supervised, batches = half_trained
    config, network = ImpoConfig(decoder, kl=0.01), copy.deepcopy(supervised.network)
    optimiser = replace(supervised.recipe.optimiser, learning_rate=1e-3)
    trainer = Trainer(
        replace(supervised.recipe, impo=config, optimiser=optimiser),
        supervised.manifest,
        network,
        CPU,
    )

    def reward():
        torch.manual_seed(0)
        judge = Impo(network, supervised.manifest.vocabulary, config)
        return np.mean([judge.roll_out(batch).figures["reward"] for batch in batches[40:]])

    before = reward()
    figures = [trainer.step({0: each}) for each in trainer.impo.rollouts(iter(batches[:40]))]
    assert reward() > before + 0.04
    assert figures[0]["kl"] == pytest.approx(0, abs=1e-6)
    assert figures[-1]["kl"] > 0
    assert {"reward", "clip_fraction", "equal_groups"} < figures[0].keys()
