"""What a random sample of checked chains says about those that were not checked."""

import numpy as np

CONFIDENCE = 0.95


def upper_error_rate(population: int, checked: int, wrong: int) -> float:
    """The largest share of wrong chains that the sample leaves plausible, once its own are taken out.

    Exact for drawing without replacement, so checking every chain gives 0.
    """
    from scipy.stats import hypergeom  # It takes a second to import.

    possible = np.arange(wrong, population - (checked - wrong) + 1)
    plausible = possible[hypergeom.cdf(wrong, population, possible, checked) > 1 - CONFIDENCE]
    return float(plausible.max(initial=wrong) - wrong) / max(population - wrong, 1)
