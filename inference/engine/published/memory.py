"""The long-sequence memory of the granular paper (eqs. 4 to 7).

A memory is features (instances, L, size) with a weight (instances, L) for each, 0 where a slot is empty.
"""

import torch
from torch import Tensor
from torch.nn import functional


def discounts(weights: Tensor) -> Tensor:
    """γ, over the slots that are filled. Weights of 1 give eq. 5; frame numbers, from 1, give eq. 6."""
    return weights / weights.sum(dim=1, keepdim=True)


def similarities(candidates: Tensor, features: Tensor, weights: Tensor) -> Tensor:
    """Eq. 4, as (candidates, instances). It is linear, so each instance is averaged first."""
    return candidates @ (discounts(weights)[..., None] * features).sum(dim=1).T


def log_probabilities(similarity: Tensor) -> Tensor:
    """The logarithm of eq. 7. Column 0 is a new instance."""
    return functional.pad(similarity, (1, 0)).log_softmax(dim=1)


def tracking_loss(
    candidates: Tensor, identities: Tensor, references: list[Tensor], reference_identities: list[Tensor]
) -> Tensor:
    """Cross-entropy of eq. 7, given the features and identities of the grains in each reference frame."""
    known = torch.cat(reference_identities).unique()
    features = candidates.new_zeros(len(known), len(references), candidates.shape[1])
    weights = candidates.new_zeros(len(known), len(references))
    for slot, (own, ids) in enumerate(zip(references, reference_identities, strict=True)):
        rows = torch.searchsorted(known, ids)
        features[rows, slot], weights[rows, slot] = own, 1
    wanted = torch.where(torch.isin(identities, known), torch.searchsorted(known, identities) + 1, 0)
    logs = log_probabilities(similarities(candidates, features, weights))
    return functional.nll_loss(logs, wanted, reduction="sum") / max(len(candidates), 1)
