"""Savitzky–Golay smoothing and derivatives on real timestamps, for many tracks at once."""

import numpy as np
from numpy.typing import NDArray

from inference.engine.measure.deferred import kernel

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

# Frames on each side in the Vibration window. At order 14 it passes a quarter of the frame rate.
NARROWEST_HALF = 8


@kernel
def fit_weights(offsets_s: Floats, order: int) -> Floats:
    """Rows that give a least-squares polynomial's value and first two derivatives at offset 0.

    Built from polynomials orthogonal on the samples, which stays exact at high orders and uneven times.
    """
    count = len(offsets_s)
    span = max(offsets_s[-1] - offsets_s[0], 1e-300)
    nodes = offsets_s / span
    weights = np.zeros((3, count))
    basis, before = np.full(count, count**-0.5), np.zeros(count)
    value, slope, bend = count**-0.5, 0.0, 0.0
    old_value = old_slope = old_bend = norm = 0.0
    for _ in range(min(order, count - 1) + 1):
        middle = following = 0.0
        for at in range(count):
            weights[0, at] += basis[at] * value
            weights[1, at] += basis[at] * slope / span
            weights[2, at] += basis[at] * bend / span / span
            middle += nodes[at] * basis[at] ** 2
        for at in range(count):
            before[at] = (nodes[at] - middle) * basis[at] - norm * before[at]
            following += before[at] ** 2
        following = following**0.5
        before /= following
        basis, before = before, basis
        bend, old_bend = (2 * slope - middle * bend - norm * old_bend) / following, bend
        slope, old_slope = (value - middle * slope - norm * old_slope) / following, slope
        value, old_value = (-middle * value - norm * old_value) / following, value
        norm = following
    weights[min(count, 3) :] = np.nan
    return weights


@kernel
def filter_tracks(
    values: Floats, track: Indices, slot: Indices, place: Indices, steps_s: Floats, half: int, order: int
) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """Filters `values` (series, rows), whose rows are sorted by track and then by time.

    `slot` numbers each row's frame, `steps_s` leads from one slot to the next (NaN across a gap), and
    `place` is the row's position in the output, or negative for a row that is only context.
    Returns (series, 3, out) of value, rate and acceleration; (2, out) of how much the two derivatives
    multiply white noise; and which rows lie too near an end for the whole window.
    """
    wanted = np.count_nonzero(place >= 0)
    fitted = np.full((len(values), 3, wanted), np.nan)
    gains, edge = np.full((2, wanted), np.nan), np.zeros(wanted, np.bool_)
    times_s = np.append(0.0, np.cumsum(np.where(np.isnan(steps_s), 0.0, steps_s)))
    width = 2 * half + 1
    # Every track shares the frames' times, so a whole window's weights are worked out once a frame.
    shared, shared_gains = np.empty((len(times_s), 3, width)), np.full((len(times_s), 2), -1.0)
    start = 0
    while start < len(track):
        stop = _end_of_stretch(values[0], track, slot, steps_s, start)
        for row in range(start, stop):
            out, now = place[row], slot[row]
            if out < 0 or np.isnan(values[0, row]):
                continue
            low, high, degree = _window(row, start, stop, half, order)
            whole = high - low == width and row - low == half
            if whole and shared_gains[now, 0] >= 0:
                weights = shared[now]
                gains[0, out], gains[1, out] = shared_gains[now, 0], shared_gains[now, 1]
            else:
                weights = _row_weights(times_s[now - (row - low) : now + (high - row)], row - low, degree)
                gains[0, out], gains[1, out] = np.sum(weights[1] ** 2) ** 0.5, np.sum(weights[2] ** 2) ** 0.5
                if whole:
                    shared[now], shared_gains[now] = weights, gains[:, out]
            edge[out] = not whole
            for series in range(len(values)):
                near, here = values[series, low:high], values[series, row]
                value = rate = acceleration = 0.0
                for at in range(len(near)):
                    value += weights[0, at] * (near[at] - here)
                    rate += weights[1, at] * (near[at] - here)
                    acceleration += weights[2, at] * (near[at] - here)
                fitted[series, 0, out], fitted[series, 1, out] = here + value, rate
                fitted[series, 2, out] = acceleration
        start = stop
    return fitted, gains, edge


@kernel
def _end_of_stretch(values: Floats, track: Indices, slot: Indices, steps_s: Floats, start: int) -> int:
    stop = start + 1
    while stop < len(track) and track[stop] == track[start] and slot[stop] == slot[stop - 1] + 1:
        if np.isnan(steps_s[slot[stop - 1]]) or np.isnan(values[stop]) or np.isnan(values[start]):
            break
        stop += 1
    return stop


@kernel
def _window(row: int, start: int, stop: int, half: int, order: int) -> tuple[int, int, int]:
    """The rows to fit, and the order to fit them with.

    Near an end a low-order window slides inward. A high-order one would ring far off centre, so it
    narrows instead, and its order falls in step so that it keeps about the same band.
    """
    if order <= 3:
        low = max(min(row - half, stop - 2 * half - 1), start)
        return low, min(low + 2 * half + 1, stop), order
    stride = max(half // NARROWEST_HALF, 1)
    reach = min(half, min(row - start, stop - 1 - row) + 2 * stride)
    low, high = max(row - reach, start), min(row + reach + 1, stop)
    return low, high, min(order, max((high - low - 1) // stride, 2))


@kernel
def _row_weights(times_s: Floats, at: int, order: int) -> Floats:
    weights = fit_weights(times_s - times_s[at], order)
    if len(times_s) == 3 and at != 1:
        # At the very end, the mean velocity of the nearest step: a parabola's would overshoot a vibration.
        first = min(at, 1)
        weights[1] = 0
        weights[1, first + 1] = 1 / (times_s[first + 1] - times_s[first])
        weights[1, first] = -weights[1, first + 1]
    return weights
