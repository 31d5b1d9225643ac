"""Leaving rotation empty where the tracker has lost hold of it, instead of giving a wrong one."""

import numpy as np
from numpy.typing import NDArray

from inference.engine.jit import kernel
from inference.engine.results import Doubt

LOOSEST_SD = np.radians(6)  # An angle less sure than this is no measurement.
BLURRED, SHAKY_SD = 0.12, np.radians(2.4)  # In a blurred frame, errors last and grow past their uncertainty.
SHAKY_MEMORY = 0.95
SUSPECT_ROWS, LOST_ROWS = 5, 10  # Shaky rows among about the last 20.
# An unsure angle that jerks about is being tugged by a speck. Wobble is the jerk times the excess sd.
WOBBLE_SD, WOBBLE_JERK, SUSPECT_WOBBLE = np.radians(2.5), np.radians(15), np.radians(3.5) ** 2
ROUND = 0.08  # An outline's radii vary by less than this share.
LEAP = np.radians(45)  # Beyond the turn that was expected.
WILD_LEAP = np.radians(135)
BACK_WITHIN = np.radians(25)
BRIEF_FRAMES = 6  # After a longer gap, any angle may be true.
SURE_SHORTFALL, SURE_SD = 0.12, np.radians(4)
WEAK_MATCH, AMBIGUOUS = Doubt.WEAK_MATCH.value, Doubt.AMBIGUOUS.value

GUARD = np.dtype(
    [
        ("round", "?"),  # Its outline cannot bring a lost angle back.
        ("lost", "?"),
        ("started", "?"),
        ("frame", "i8"),  # Of the last row, and of the last one with a firm angle.
        ("firm_frame", "i8"),
        ("angle", "f8"),
        ("angle_sd", "f8"),
        ("spin", "f8"),  # A frame.
        ("leapt", "f8"),  # The sum of its leaps.
        ("shaky_rows", "f8"),
        ("wobble", "f8"),
    ],
    align=True,
)


@kernel
def guard_turns(rows: NDArray[np.void], guards: NDArray[np.void]) -> None:
    """Change `rows`, which come in frame order. `guards`, by track, carry on from block to block.

    A badly seen grain can snap or wander to a wrong angle. Its rotation is then unknown until it
    comes back, and leaps that add up to a whole turn are taken to have gone out and back.
    """
    for row in rows:
        guard, loose = guards[row["id"]], row["angle_sd"] > LOOSEST_SD
        if row["frame"] - guard["frame"] > BRIEF_FRAMES:
            guard["started"] = False
        guard["frame"] = row["frame"]
        if not loose:
            _note_step(row, guard)
        row["pose"][2] -= 2 * np.pi * np.rint(guard["leapt"] / (2 * np.pi))
        shaky = loose or (row["blur"] > BLURRED and row["angle_sd"] > SHAKY_SD)
        guard["shaky_rows"] = SHAKY_MEMORY * guard["shaky_rows"] + shaky
        if shaky and guard["shaky_rows"] > SUSPECT_ROWS:
            row["doubt"] |= WEAK_MATCH
        guard["lost"] |= guard["round"] and loose and guard["shaky_rows"] > LOST_ROWS
        if loose or guard["lost"] or _astray(guard["leapt"]):
            row["angle_sd"] = np.nan


@kernel
def _note_step(row: np.void, guard: np.void) -> None:
    gap, step = row["frame"] - guard["firm_frame"], row["pose"][2] - guard["angle"]
    if guard["started"]:
        surprise = step - guard["spin"] * min(gap, BRIEF_FRAMES)
        unsure = row["doubt"] or gap > 1 or row["shortfall"] > SURE_SHORTFALL or _astray(guard["leapt"])
        # A grain with little to hold its angle matches well at a wrong one too.
        unsure = unsure or guard["angle_sd"] > SURE_SD or row["angle_sd"] > SURE_SD
        if abs(surprise) > (LEAP if unsure else WILD_LEAP):
            guard["leapt"] += surprise
            row["doubt"] |= AMBIGUOUS
        else:
            guard["spin"] += 0.5 * (step / gap - guard["spin"])
        excess = row["angle_sd"] - WOBBLE_SD if row["angle_sd"] > WOBBLE_SD else 0.0
        guard["wobble"] += 0.3 * (min(abs(surprise), WOBBLE_JERK) * excess - guard["wobble"])
        if guard["wobble"] > SUSPECT_WOBBLE:
            row["doubt"] |= WEAK_MATCH
    guard["started"], guard["firm_frame"], guard["angle"] = True, row["frame"], row["pose"][2]
    guard["angle_sd"] = row["angle_sd"]


@kernel
def _astray(leapt: float) -> bool:
    return abs((leapt + np.pi) % (2 * np.pi) - np.pi) > BACK_WITHIN
