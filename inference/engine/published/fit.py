"""The training loop of the published networks, which can stop and resume."""

import statistics
import time
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from granreview.errors import InputError
from granreview.replacing import replacing
from inference.engine.options import LONG_TRAINING_H, TrainOptions
from inference.engine.progress import OnProgress, Progress
from inference.engine.published.network import Network
from inference.engine.published.samples import Sampler
from inference.engine.published.settings import Settings

WARM_UP_STEPS = 20
TIMED_STEPS = 3  # The first is slow for other reasons, so their median is taken.
CHECKPOINT_EVERY_S = 120.0
MAX_GRADIENT_NORM = 5


def rate_share(settings: Settings, step: int) -> float:
    done = step / settings.steps
    late = {
        "constant": 1,
        "steps": 0.1 ** ((done >= 8 / 12) + (done >= 11 / 12)),
        "linear": min(2 * (1 - done), 1),
    }[settings.schedule]
    return late * min((step + 1) / WARM_UP_STEPS, 1)


class Fit:
    """`plan` describes the settings and the data: only a checkpoint of the same plan is resumed."""

    def __init__(self, network: Network, checkpoint: Path, plan: str) -> None:
        self.network, self.checkpoint, self.plan, settings = network, checkpoint, plan, network.settings
        self.step = 0
        body = set(network.backbone.body.parameters())
        self._learning = [weight for weight in network.parameters() if weight.requires_grad]
        groups = [
            {"params": [weight for weight in self._learning if (weight in body) == own], "share": share}
            for own, share in ((True, settings.backbone_rate), (False, 1))
        ]
        self.optimiser = (
            torch.optim.SGD(groups, momentum=0.9, weight_decay=settings.weight_decay)
            if settings.optimiser == "sgd"
            else torch.optim.AdamW(groups, weight_decay=settings.weight_decay, fused=True)
        )

    def run(self, sampler: Sampler, options: TrainOptions, on_progress: OnProgress) -> None:
        steps, durations_s, saved_at = self.network.settings.steps, [], time.monotonic()
        stage = f"Training, resumed at step {self.step:,}" if self.step else "Training"
        self.network.train()
        while self.step < steps:
            started = time.monotonic()
            loss = self._take_step(sampler, options.seed)
            durations_s.append(time.monotonic() - started)
            if len(durations_s) == TIMED_STEPS and not options.allow_long:
                _refuse_long(statistics.median(durations_s) * (steps - self.step))
            if time.monotonic() - saved_at > CHECKPOINT_EVERY_S:
                self._save()
                saved_at = time.monotonic()
            try:
                on_progress(Progress(stage, self.step, steps, loss))
            except BaseException:  # Cancelled, and between two steps, so that none is lost.
                self._save()
                raise

    def _take_step(self, sampler: Sampler, seed: int) -> float:
        settings = self.network.settings
        # Each step has its own seed, so a resumed training goes exactly as it would have.
        rng = np.random.default_rng([seed, self.step])
        torch.manual_seed(int(rng.integers(2**62)))
        for group in self.optimiser.param_groups:
            group["lr"] = settings.learning_rate * group["share"] * rate_share(settings, self.step)
        self.optimiser.zero_grad()
        try:
            loss = torch.stack(list(self.network.losses(sampler, rng).values())).sum()
            loss.backward()
        except torch.OutOfMemoryError as error:
            raise InputError("The GPU ran out of memory; set a smaller crop_px or batch.") from error
        if not loss.isfinite():
            raise InputError(f"Training diverged at step {self.step + 1:,}; set a lower learning_rate.")
        torch.nn.utils.clip_grad_norm_(self._learning, MAX_GRADIENT_NORM, foreach=True)
        self.optimiser.step()
        self.step += 1
        return loss.item()

    def _save(self) -> None:
        tensors = {f"network/{name}": weight for name, weight in self.network.state_dict().items()}
        for number, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"{number}/{name}": value for name, value in state.items()}
        header = {"plan": self.plan, "step": str(self.step)}
        with replacing(self.checkpoint) as partial:
            save_file({name: value.cpu().contiguous() for name, value in tensors.items()}, partial, header)

    def resume(self) -> bool:
        if not self.checkpoint.exists():
            return False
        try:
            with safe_open(self.checkpoint, "pt") as file:
                header = file.metadata() or {}
        except SafetensorError:
            header = {}
        if header.get("plan") != self.plan:
            raise InputError(
                f"{self.checkpoint} is not a checkpoint of these labels and settings; "
                "delete it to start afresh, or give the same ones to resume."
            )
        parts: dict[str, dict[str, torch.Tensor]] = {}
        for key, value in load_file(self.checkpoint).items():
            owner, name = key.split("/")
            # The fused optimiser needs its state laid out in memory as the weights are.
            layout = torch.channels_last if value.ndim == 4 else torch.contiguous_format
            parts.setdefault(owner, {})[name] = value.clone(memory_format=layout)
        self.network.load_state_dict(parts.pop("network"))
        state = {int(number): own for number, own in parts.items()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
        self.step = int(header["step"])
        return True


def _refuse_long(seconds: float) -> None:
    hours = seconds / 3600
    if hours > LONG_TRAINING_H:
        span = f"{hours / 24:.0f} days" if hours >= 48 else f"{hours:.0f} hours"
        raise InputError(
            f"This training would take about {span} on this machine; choose the quick preset or fewer "
            "steps, or allow a long training (--allow-long)."
        )
