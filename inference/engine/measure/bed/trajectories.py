"""Measures that need whole trajectories: mean squared displacement and the vibration spectrum."""

from collections.abc import Iterator

import numpy as np
import scipy  # Loads each part on first use, which keeps the web server small.

from inference.engine.measure.bed.records import Displacement, Spectrum
from inference.engine.measure.bed.sums import Floats, Rows
from inference.engine.measure.clock import LONGEST_STEP
from inference.engine.measure.geometry import Points
from inference.engine.measure.survey import Survey

_MOST_ROWS = 2_000_000  # Past this, an even sample of the chains stands for all.
_MOST_SEGMENTS = 1500
_SEGMENT_FRAMES = (16, 512)
_PADDING = 8  # A peak between two bins then loses under 0.3% of its height.


class Trajectories:
    """Raw positions, kept chain by chain, with NaN where a chain has no row."""

    def __init__(self, survey: Survey, capture_fps: float) -> None:
        self.capture_fps, self.first_frame = capture_fps, survey.first_frame
        spans = survey.last_frame - survey.first_frame + 1
        sample = np.random.default_rng(0).permutation(len(spans))
        sample = sample[: max(int(np.searchsorted(np.cumsum(spans[sample]), _MOST_ROWS)), 1)]
        self.spans = np.where(np.isin(np.arange(len(spans)), sample), spans, 0)
        self.starts = np.cumsum(self.spans) - self.spans
        self.at, self.times_s = np.full(self.spans.sum(), np.nan, complex), np.full(self.spans.sum(), np.nan)

    def add(self, rows: Rows) -> None:
        kept = self.spans[rows.track] > 0
        place = (self.starts[rows.track] + rows.frames - self.first_frame[rows.track])[kept]
        self.at[place], self.times_s[place] = rows.at[kept], rows["time_s"][kept]

    def displacement(self) -> Displacement:
        """Averaged over chains and starting times, for lags up to half the longest chain."""
        chain = np.repeat(np.arange(len(self.spans)), self.spans)
        lags = np.unique(np.geomspace(1, max(self.spans.max() // 2, 1), 32).astype(int))
        origins = np.arange(0, len(chain), len(chain) // 300_000 | 1)
        lag_s, msd = [], []
        for lag in lags:
            start = origins[origins + lag < len(chain)]
            start = start[chain[start] == chain[start + lag]]
            moved, took_s = (
                self.at[start + lag] - self.at[start],
                self.times_s[start + lag] - self.times_s[start],
            )
            if (known := np.isfinite(took_s)).any():
                # With dropped frames one lag has several durations; take their root mean square.
                lag_s.append(np.sqrt(np.mean(took_s[known] ** 2)))
                msd.append(np.mean(np.abs(moved[known]) ** 2))
        return Displacement(lag_s=lag_s, msd=msd)

    def spectrum(self) -> Spectrum:
        """Amplitude of the raw position: a sine of amplitude A gives a peak of height A."""
        stretches = list(self._stretches())
        if not stretches:
            return Spectrum(hz=[], amplitude_x=[], amplitude_y=[], peak_hz=None, peak_amplitude=None)
        lengths = np.array([int(np.ptp(times_s) * self.capture_fps + 1.001) for times_s, _ in stretches])
        length = int(
            min(np.quantile(lengths, 0.5, weights=lengths, method="inverted_cdf"), _SEGMENT_FRAMES[1])
        )
        pieces = [
            (at, first)
            for at, each in enumerate(lengths)
            for first in range(0, each - length + 1, length // 2)
        ]
        segments = np.array(
            [
                self._evenly(*stretches[at], first, length)
                for at, first in pieces[:: len(pieces) // _MOST_SEGMENTS + 1]
            ]
        )
        window = np.hanning(length + 1)[:-1]
        x, y = (
            np.sqrt(
                np.mean(
                    np.abs(np.fft.rfft(scipy.signal.detrend(part) * window, _PADDING * length)) ** 2, axis=0
                )
            )
            * (2 / window.sum())
            for part in (segments.real, segments.imag)
        )
        hz, both = np.fft.rfftfreq(_PADDING * length, 1 / self.capture_fps), np.hypot(x, y)
        lowest = (
            2 * _PADDING
        )  # Below two cycles a segment, the window and the trend's removal make the shape.
        peaks, _ = scipy.signal.find_peaks(np.log(both + 1e-30), prominence=np.log(4), width=0.8 * _PADDING)
        peaks = peaks[(peaks > lowest) & (both[peaks] > 4 * np.median(both))]
        peak = peaks[np.argmax(both[peaks])] if len(peaks) else None
        shown = slice(lowest, None, 1 + len(hz) // 1100)
        return Spectrum.of(
            hz=hz[shown],
            amplitude_x=x[shown],
            amplitude_y=y[shown],
            peak_hz=None if peak is None else hz[peak],
            peak_amplitude=None if peak is None else both[peak],
        )

    def _stretches(self) -> Iterator[tuple[Floats, Points]]:
        """Runs of frames without a gap, long enough for a spectrum."""
        ticks = np.diff(self.times_s) * self.capture_fps
        breaks = np.union1d(
            np.flatnonzero(~((ticks > 0) & (ticks <= LONGEST_STEP))) + 1, np.append(self.starts, len(self.at))
        )
        for at in np.flatnonzero(np.diff(breaks) >= _SEGMENT_FRAMES[0]):
            yield self.times_s[breaks[at] : breaks[at + 1]], self.at[breaks[at] : breaks[at + 1]]

    def _evenly(self, times_s: Floats, at: Points, first: int, length: int) -> Points:
        wanted_s = times_s[0] + (first + np.arange(length)) / self.capture_fps
        low, high = np.searchsorted(times_s, wanted_s[[0, -1]])
        near = slice(max(low - 8, 0), high + 8)
        # Where frames were dropped, a cubic would lose 6% of a vibration at a quarter of the rate.
        return np.asarray(scipy.interpolate.make_interp_spline(times_s[near], at[near], k=7)(wanted_s))
