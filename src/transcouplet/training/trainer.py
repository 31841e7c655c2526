"""The training step and validation, on one process or several."""

import math
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, distributed, nn

from transcouplet.features.vocabulary import Ids
from transcouplet.hardware import release_freed_memory, select_training_dtype
from transcouplet.model.network import Network
from transcouplet.model.serialization import Model
from transcouplet.training.average import WeightAverage
from transcouplet.training.conditioning import get_task_probabilities
from transcouplet.training.data import Dataset
from transcouplet.training.loss import Objective
from transcouplet.training.optimizers import create_optimizers, update_learning_rates
from transcouplet.training.params import ConditionProbabilities, TrainingPlan

_VALIDATION_BATCH_CHARACTERS = {"cpu": 2048, "cuda": 32768}
_MEMORY_RELEASE_INTERVAL = 20  # steps


class Trainer:
    def __init__(
        self,
        model: Model,
        plan: TrainingPlan,
        features_directory: Path,
        device: torch.device,
        teacher: Network | None = None,
    ) -> None:
        self.plan, self.network, self._device = plan, model.network.to(device), device
        self.train_set, self.valid_set = (
            Dataset(features_directory, split, model.metadata, device)
            for split in ("train", "valid")
        )
        self.train_set.oversample_occasions(plan.budget.occasion_repeats)
        dtype = select_training_dtype(device)
        self.optimizers = create_optimizers(self.network, plan.recipe, dtype)
        self.scaler = torch.amp.GradScaler(device.type, 2.0**10, enabled=dtype == torch.float16)
        average_span = plan.recipe.average * plan.budget.steps
        self.average = WeightAverage(self.network.parameters(), average_span)
        # Everything but the network whose state a checkpoint holds.
        self.components: list[torch.optim.Optimizer | torch.amp.GradScaler] = [
            *self.optimizers,
            self.average,
            self.scaler,
        ]
        self.rank, self.process_count = 0, 1
        self._objective = Objective(self.network, dtype)
        self._parallel_objective: nn.Module = self._objective
        self._teacher = teacher and Objective(teacher.to(device), dtype).eval()
        for network in filter(None, [self.network, teacher] if plan.budget.compile else []):
            for block in (*network.encoder, *network.decoder):
                block.compile(dynamic=True)
        if distributed.is_initialized():
            self.rank, self.process_count = distributed.get_rank(), distributed.get_world_size()
            self._parallel_objective = nn.parallel.DistributedDataParallel(self._objective)
        unit_size = self.train_set.lengths.mean() if plan.recipe.batch_unit == "pairs" else 1
        self._nominal_batch_characters = float(plan.recipe.batch * unit_size)

    def train_step(self, step: int, rows: Ids) -> Tensor:
        """Update the weights from one global batch, and return its summed loss."""
        plan = self.plan
        # Seeded by the step alone, so that a checkpoint needs no generator state.
        generator = np.random.default_rng([plan.seed, step, 1])
        is_reversed = (generator.random(len(rows)) < plan.variant.reversed_share).astype(np.int64)
        torch.manual_seed(int(generator.integers(2**62)) + self.rank)
        # Conditions are sampled for the global batch, whatever the number of processes.
        batch = self.train_set.collate_batch(rows, is_reversed, plan.variant.conditions, generator)
        batch = batch.select_rows(slice(self.rank, None, self.process_count))
        if plan.budget.blanks:
            self.train_set.apply_token_dropout(batch, plan.budget.blanks)

        # A dimension of size 1 would trigger a recompilation, and is too rare to repay it.
        with torch.compiler.set_stance("force_eager" if 1 in batch.targets.shape else "default"):
            with torch.no_grad():
                teacher_logits = self._teacher and self._teacher.compute_logits(batch)
            loss = self._parallel_objective.train()(batch, teacher_logits, plan.budget.imitation)
        # A constant divisor weights every character equally, whatever the size of its batch.
        self.scaler.scale(loss * (self.process_count / self._nominal_batch_characters)).backward()
        update_learning_rates(self.optimizers, plan.recipe, step, plan.budget.steps)
        for optimizer in self.optimizers:
            self.scaler.step(optimizer)
            optimizer.zero_grad()
        self.scaler.update()
        if plan.recipe.average:
            self.average.step()
        if step % _MEMORY_RELEASE_INTERVAL == 0:
            release_freed_memory()
        loss = loss.detach()
        if self.process_count > 1:
            distributed.all_reduce(loss)
        return loss

    def validate(self) -> dict[str, float]:
        """Nats per character of the lower lines: with no condition, and with each alone."""
        losses = [{"valid_loss": self._compute_validation_loss(None)}]
        for task in self.network.config.conditions:
            loss = self._compute_validation_loss(get_task_probabilities(task))
            losses[0][f"valid_loss_{task}"] = loss
        if self.process_count > 1:  # machines round differently, and must agree on when to stop
            distributed.broadcast_object_list(losses)
        return losses[0]

    @torch.no_grad()
    @torch.compiler.set_stance("force_eager")  # too little work to repay a second compilation
    def _compute_validation_loss(self, probabilities: ConditionProbabilities | None) -> float:
        self._objective.eval()
        dataset, generator = self.valid_set, np.random.default_rng(0)
        size = _VALIDATION_BATCH_CHARACTERS[self._device.type]
        batches = (
            dataset.collate_batch(rows, np.zeros_like(rows), probabilities, generator)
            for rows in dataset.iterate_epoch(size, "characters", generator)
        )
        losses = [self._objective(batch) for batch in batches]
        return math.fsum(map(float, losses)) / int(dataset.lengths.sum())
