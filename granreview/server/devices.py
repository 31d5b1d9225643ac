"""This machine's GPUs, found without importing torch."""

import shutil
import subprocess
from dataclasses import dataclass, field

from granreview.errors import InputError


@dataclass(frozen=True)
class Device:
    """What one compute worker runs on."""

    name: str
    env: dict[str, str] = field(default_factory=dict)


def choose_devices(wanted: list[str]) -> list[Device]:
    """One for each GPU number. A wrong number is refused, since torch would quietly use the CPU instead."""
    gpus = _gpus()
    if unknown := [number for number in wanted if number not in gpus]:
        raise InputError(
            f"This machine has no GPU {unknown[0]}; nvidia-smi lists {', '.join(gpus) or 'none'}."
        )
    return [gpus[number] for number in dict.fromkeys(wanted)] or [Device("The first GPU" if gpus else "CPU")]


def _gpus() -> dict[str, Device]:
    if not (program := shutil.which("nvidia-smi")):
        return {}
    query = [program, "--query-gpu=index,uuid,name", "--format=csv,noheader"]
    listing = subprocess.run(query, capture_output=True, text=True)
    rows = [] if listing.returncode else [line.split(", ", 2) for line in listing.stdout.splitlines()]
    # By UUID, because CUDA numbers the cards in another order than nvidia-smi does.
    return {
        number: Device(f"GPU {number}: {name}", {"CUDA_VISIBLE_DEVICES": uuid}) for number, uuid, name in rows
    }
