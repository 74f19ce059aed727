import math
from collections import Counter

import pytest
import torch

from unscrawl.network.glyphs import Glyphs
from unscrawl.training.arrangements import Arrangements

DRAWS = 20_000
PRESENT = torch.tensor([[True, True, True, False]])


def doubtful_glyphs(seed):
    generator = torch.Generator().manual_seed(seed)
    role, follows = torch.randn(2, 1, 4, 4, generator=generator)
    return Glyphs(None, None, 2 * role, follows - follows.mT)


def drawn(glyphs, count=DRAWS):
    torch.manual_seed(0)
    return Arrangements.drawn(glyphs, PRESENT, count)


def test_arrangements_come_as_often_as_their_probability_says():
    glyphs = doubtful_glyphs(0)
    each = drawn(glyphs)
    effective = each.follows & each.real[..., None] & each.real[:, :, None]
    keys = list(map(str, zip(each.role[0, :, :3].tolist(), effective[0].tolist(), strict=True)))
    chances = each.log_probability(glyphs).exp()[0]
    for key, count in Counter(keys).most_common(8):
        expected = DRAWS * chances[keys.index(key)].item()
        assert abs(count - expected) < 4 * math.sqrt(expected)


def test_the_kl_is_the_mean_log_ratio():
    policy, reference = doubtful_glyphs(0), doubtful_glyphs(1)
    each = drawn(policy)
    ratios = each.log_probability(policy) - each.log_probability(reference)
    assert each.kl(policy, reference).mean() == pytest.approx(ratios.mean().item(), rel=0.03)


def test_sure_glyphs_take_their_positions():
    # The second is read first, the third is spurious, and one token comes before the first.
    role = 50.0 * torch.eye(4)[None, [1, 0, 3, 0]]
    rank = torch.tensor([2.0, 0, 1, 3])
    position, room = drawn(
        Glyphs(None, None, role, 50 * (rank[:, None] - rank)[None]), 1
    ).positions(2)
    assert position[0, 0, :3].tolist() == [2, 0, 0.5]
    assert room.item() == 3 + 2


def test_pairs_that_disagree_still_give_each_glyph_its_own_position():
    each = drawn(doubtful_glyphs(0), 500)
    for position, real in zip(each.positions(2)[0][0], each.real[0], strict=True):
        assert len(position[real].unique()) == real.sum()
