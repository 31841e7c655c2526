"""Train one variant: `python -m stages.train VARIANT`, or the same under `torchrun`."""

from pathlib import Path

import torch
from torch import distributed

from stages.live import open_curve_logger
from stages.paths import CURVES, FEATURES, MODELS, PLANS, TEACHERS
from stages.resume import open_resume_directory
from stages.runtime import read_params, run_stage
from stages.start import resolve_initial_model
from transcouplet.errors import translate_oom_error
from transcouplet.features.line_filter import write_line_filter
from transcouplet.features.parquet import read_text_lines
from transcouplet.files import read_json, write_json
from transcouplet.hardware import configure_allocator, describe_device, select_device
from transcouplet.messages import Message
from transcouplet.model.bundled import WEIGHTS_FILE
from transcouplet.model.serialization import Model
from transcouplet.training.initialization import initialize_model, interpolate_weights
from transcouplet.training.loop import run_training
from transcouplet.training.params import TrainingPlan
from transcouplet.training.process_group import join_process_group
from transcouplet.training.trainer import Trainer


def main(variant: str) -> None:
    curve_path = CURVES / f"{variant}.json"
    train_model(PLANS / f"{variant}.train.json", MODELS / variant, curve_path, TEACHERS / variant)


def train_model(
    plan_path: Path, output_directory: Path, curve_path: Path, teacher_directory: Path | None = None
) -> None:
    configure_allocator()
    device = select_device()
    with join_process_group(device):  # a separate call, so that the trainer is freed first
        _train_on_device(plan_path, output_directory, curve_path, teacher_directory, device)


def _train_on_device(
    plan_path: Path,
    output_directory: Path,
    curve_path: Path,
    teacher_directory: Path | None,
    device: torch.device,
) -> None:
    plan = TrainingPlan.parse(read_json(plan_path))
    input_paths, teacher = [plan_path], None
    init_from = resolve_initial_model(read_params()["init_from"])
    if plan.budget.prerequisite and teacher_directory:
        input_paths.append(teacher_directory / WEIGHTS_FILE)
        if plan.budget.teacher:
            teacher = Model.load(teacher_directory).network
        else:
            init_from = teacher_directory
    with translate_oom_error(Message("training.reduce_scale")):
        model = initialize_model(plan, FEATURES, init_from)
        trainer = Trainer(model, plan, FEATURES, device, teacher)
    advice = Message("training.reduce_batch", recipe=plan.budget.recipe, batch=plan.recipe.batch)
    with open_resume_directory("train", input_paths) as resume_directory:
        run_name = plan_path.stem.removesuffix(".train")  # VARIANT or VARIANT.teacher
        with translate_oom_error(advice), open_curve_logger(run_name, curve_path) as log_curve:
            state = run_training(trainer, resume_directory / "checkpoint.pt", log_curve)
        valid_loss = state.best_point["valid_loss"]
        if plan.budget.pretraining and (fraction := plan.budget.interpolation):
            interpolate_weights(model.network, Model.load(init_from).network, fraction)
            valid_loss = trainer.validate()["valid_loss"]
        summary = {
            "device": describe_device(device),
            "processes": trainer.process_count,
            "parameters": sum(weight.numel() for weight in model.network.parameters()),
            "steps": state.step,
            "passes": state.character_count / int(trainer.train_set.lengths.sum()),
            "best_step": state.best_point["step"],
            "valid_loss": valid_loss,
        }
        if trainer.rank == 0:
            metadata = model.metadata.model_copy(update={"training": summary})
            Model(metadata, model.network).save(output_directory)
            lines, pretrained = read_text_lines(FEATURES, "train"), not plan.variant.network
            write_line_filter(lines, output_directory, init_from if pretrained else None)
            write_json(curve_path, state.curve)
        if distributed.is_initialized():
            distributed.barrier()  # the checkpoint is kept until the model is saved


if __name__ == "__main__":
    run_stage(main)
