"""What a random sample of checked chains says about those that were not checked."""

from bisect import bisect_left
from typing import Any

import numpy as np
from scipy.special import gammaln

CONFIDENCE = 0.95


def upper_error_rate(population: int, checked: int, wrong: int) -> float:
    """The largest share of wrong chains that the sample leaves plausible, once its own are taken out.

    Exact for drawing without replacement, so checking every chain gives 0.
    """
    drawn = np.arange(wrong + 1)

    def ruled_out(missed: int) -> bool:
        # SciPy's hypergeometric distribution takes seconds over a large population.
        bad = wrong + missed
        ways = _log_choose(bad, drawn) + _log_choose(population - bad, checked - drawn)
        return bool(np.exp(ways - _log_choose(population, checked)).sum() <= 1 - CONFIDENCE)

    most_missed = bisect_left(range(population - checked + 1), True, key=ruled_out) - 1
    return max(most_missed, 0) / max(population - wrong, 1)


def _log_choose(n: int, k: Any) -> Any:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
