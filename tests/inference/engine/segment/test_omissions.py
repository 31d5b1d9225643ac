import torch

from inference.engine.segment.omissions import ignore_omissions


def test_an_unlabelled_stone_is_ignored_and_sand_and_thin_gaps_still_count():
    stone = torch.zeros(64, 64, dtype=torch.bool)
    stone[4:28, 4:60] = stone[40:56, 8:24] = True
    labelled = stone.clone()
    labelled[40:56, 8:24] = labelled[4:28, 31:33] = False  # A stone left out, and the seam between two.
    surface = torch.stack([stone, ~stone], -1)[::4, ::4].float()
    targets = torch.zeros(64, 64, 4, dtype=torch.uint8)
    targets[..., 0], targets[..., 2] = 255 * labelled, 50

    ignore_omissions([surface], [targets])

    counts = targets[..., 2] > 0
    assert not counts[42:54, 10:22].any()
    assert counts[labelled].all() and counts[34:, 32:].all() and counts[12:20, 31:33].all()
