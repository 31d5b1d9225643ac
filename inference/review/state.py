"""What a review consists of, as tables of values. A log entry holds the values that it changed."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import TypeAdapter

from inference.engine.chains.chain import Chain


@dataclass(frozen=True)
class Stamp:
    """Who decided, and on what."""

    by: str
    at: str
    revision: int
    calibration_revision: int  # It covers the capture rate and the filter too.


@dataclass(frozen=True)
class Verdict(Stamp):
    state: Literal["approved", "rejected"]
    reason: str
    version: int  # Of the chain.


@dataclass(frozen=True)
class SampleCheck:
    population: int
    checked: int
    wrong: int
    upper_error_rate: float  # Among those approved, with 95% confidence.


@dataclass
class Delta:
    """None is no value."""

    chains: dict[int, Chain | None] = field(default_factory=dict)
    # The revision that gave each edited chain its value. An undo puts it back, and so revives an approval.
    versions: dict[int, int | None] = field(default_factory=dict)
    verdicts: dict[int, Verdict | None] = field(default_factory=dict)
    dismissed: dict[str, bool | None] = field(default_factory=dict)  # By a clue's mark.
    samples: dict[int, SampleCheck | None] = field(default_factory=dict)  # By revision.
    sign_off: dict[str, Stamp | None] = field(default_factory=dict)  # Under the one key "run".

    @property
    def tracks(self) -> list[int]:
        return list(self.chains | self.verdicts)

    def copy(self) -> Delta:
        return Delta(**{name: dict(table) for name, table in vars(self).items()})

    def update(self, other: Delta) -> None:
        for name, table in vars(self).items():
            table.update(getattr(other, name))

    def dump(self) -> str:
        return _DELTA.dump_json(self, exclude_defaults=True).decode()

    @staticmethod
    def load(text: str) -> Delta:
        return _DELTA.validate_json(text)


_DELTA = TypeAdapter(Delta)
