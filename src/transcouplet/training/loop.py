"""The training loop: steps, validation, early stopping and checkpoints."""

import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor, distributed
from tqdm import tqdm

from transcouplet.errors import InputError
from transcouplet.files import atomic_write
from transcouplet.training.trainer import Trainer

Curve = list[dict[str, float]]  # the step and the losses of each validation
_CHECKPOINT_INTERVAL_SECONDS = 90


@dataclass
class TrainingState:
    step: int = 0
    character_count: int = 0
    curve: Curve = field(default_factory=list)
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    loss_since_validation: Tensor | float = 0.0
    character_count_at_validation: int = 0

    @property
    def best_point(self) -> dict[str, float]:
        return min(self.curve, key=lambda point: point["valid_loss"])

    def should_stop_early(self, patience: int) -> bool:
        return bool(self.curve) and self.best_point not in self.curve[-patience:]


def run_training(
    trainer: Trainer, checkpoint_path: Path, log_curve: Callable[[Curve], None] = lambda _: None
) -> TrainingState:
    """Train, resuming from `checkpoint_path` if it exists, and restore the best weights.

    `log_curve` is called after each validation.
    """
    plan, is_main_process = trainer.plan, trainer.rank == 0
    budget, state = plan.budget, load_checkpoint(trainer, checkpoint_path)

    def validate() -> None:
        _record_validation(trainer, state, checkpoint_path)
        log_curve(state.curve)

    if not state.curve and not plan.variant.network:  # pretrained weights compete for the best
        validate()
    batches = trainer.train_set.iterate_epochs(plan.recipe.batch, plan.recipe.batch_unit, plan.seed)
    interval, checkpoint_time = math.ceil(budget.steps / budget.validations), time.monotonic()
    with tqdm(
        initial=state.step, total=budget.steps, disable=not is_main_process, mininterval=1
    ) as bar:
        for rows in islice(batches, state.step, budget.steps):
            if state.should_stop_early(budget.patience):
                break
            loss = trainer.train_step(state.step, rows)
            state.loss_since_validation = loss + state.loss_since_validation
            state.character_count += int(trainer.train_set.lengths[rows].sum())
            state.step += 1
            bar.update()
            if state.step % interval == 0 or state.step == budget.steps:
                validate()
                bar.set_postfix(valid_loss=state.curve[-1]["valid_loss"], refresh=False)
            is_due = time.monotonic() - checkpoint_time > _CHECKPOINT_INTERVAL_SECONDS
            if is_main_process and (is_due or state.step % max(budget.steps // 10, 1) == 0):
                save_checkpoint(trainer, state, checkpoint_path)
                checkpoint_time = time.monotonic()
    if is_main_process and state.step < budget.steps:
        print(
            f"Stopped early at step {state.step} of {budget.steps}: valid_loss has not improved "
            f"since step {state.best_point['step']} (patience {budget.patience}).",
            file=sys.stderr,
        )
    trainer.network.load_state_dict(state.best_weights)
    return state


def _record_validation(trainer: Trainer, state: TrainingState, checkpoint_path: Path) -> None:
    point: dict[str, float] = {"step": state.step}
    if character_count := state.character_count - state.character_count_at_validation:
        point["train_loss"] = float(state.loss_since_validation) / character_count
    state.loss_since_validation, state.character_count_at_validation = 0.0, state.character_count
    with trainer.average.swap_weights():
        point |= trainer.validate()
        _require_finite(sum(point.values()), trainer, state, checkpoint_path)
        state.curve.append(point)
        if state.best_point is point:
            weights = trainer.network.state_dict().items()
            state.best_weights = {name: weight.to("cpu", copy=True) for name, weight in weights}


def _require_finite(value: float, trainer: Trainer, state: TrainingState, path: Path) -> None:
    if not math.isfinite(value):
        recipe = trainer.plan.recipe
        raise InputError(
            "training.non_finite_loss",
            value=str(value),
            step=state.step,
            learning_rate=recipe.learning_rate,
            muon_rate=recipe.muon_rate,
            path=str(path),
        )


def save_checkpoint(trainer: Trainer, state: TrainingState, path: Path) -> None:
    weights = trainer.network.state_dict()
    _require_finite(float(sum(weight.sum() for weight in weights.values())), trainer, state, path)
    checkpoint = {
        "state": vars(state),
        "weights": weights,
        "components": [component.state_dict() for component in trainer.components],
    }
    with atomic_write(path) as temporary_path, temporary_path.open("wb") as file:
        torch.save(checkpoint, file)  # given a path, torch would hide ENOSPC


def load_checkpoint(trainer: Trainer, path: Path) -> TrainingState:
    """Restore `trainer` from `path` if it exists, and otherwise return the initial state."""
    has_file = trainer.rank == 0 and path.exists()
    checkpoints = [torch.load(path, "cpu", weights_only=True) if has_file else None]
    if trainer.process_count > 1:  # only the first machine has the file
        distributed.broadcast_object_list(checkpoints)
    if (checkpoint := checkpoints[0]) is None:
        return TrainingState()
    trainer.network.load_state_dict(checkpoint["weights"])
    for component, state_dict in zip(trainer.components, checkpoint["components"], strict=True):
        component.load_state_dict(state_dict)
    state = TrainingState(**checkpoint["state"])
    if has_file:
        print(f"resumed at step {state.step}", file=sys.stderr)
    return state
