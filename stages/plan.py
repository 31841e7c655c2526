"""Write each variant's resolved params, and the hashes of the features that it uses.

DVC has no conditional dependencies. Training and predicting depend on these small files, and so
rerun only when their own inputs change.
"""

import shutil

from stages.params import Params
from stages.paths import FEATURES, INPUTS, PLANS
from stages.runtime import read_params, run_stage
from transcouplet.files import compute_sha256, read_json, write_json
from transcouplet.training.params import TrainingPlan

_REQUIRED_FILES = ["vocabulary.parquet", "ids/train.parquet", "ids/valid.parquet"]
_OPTIONAL_FILES = {
    "glyph": "glyphs.parquet",
    "bert": "bert/shards.json",
    "bert_table": "bert_table.parquet",
}
_CONDITION_FILES = ["conditions/train.parquet", "conditions/valid.parquet"]


def main() -> None:
    params = Params.parse(read_params())
    shutil.rmtree(PLANS, ignore_errors=True)
    for name in params.run:
        plan = _create_plan(params, name, params.variants[name].family)
        write_json(PLANS / f"{name}.train.json", plan.model_dump())
        teacher = None
        if prerequisite := plan.budget.prerequisite:
            has_conditions = not plan.budget.pretraining
            teacher = _create_plan(params, name, prerequisite, has_conditions).model_dump()
        write_json(PLANS / f"{name}.teacher.json", teacher)
        decode = params.decode[params.variants[name].family]
        write_json(PLANS / f"{name}.decode.json", decode.model_dump())


def _create_plan(
    params: Params, name: str, budget_name: str, has_conditions: bool = True
) -> TrainingPlan:
    variant = params.variants[name]
    if variant.network and not has_conditions:
        network = variant.network.model_copy(update={"conditions": ()})
        variant = variant.model_copy(update={"network": network})
    budget = params.profiles[params.profile].train[budget_name]
    recipe = params.recipes[budget.recipe]
    features = variant.get_required_features(recipe)
    files = _REQUIRED_FILES + [
        file for feature, file in _OPTIONAL_FILES.items() if feature in features
    ]
    if not variant.network:  # the model in `init_from` may read them
        files.append(_OPTIONAL_FILES["glyph"])
    files += _CONDITION_FILES if not variant.network or variant.network.conditions else []
    hashes = {file: compute_sha256(FEATURES / file) for file in files}
    if variant.network:
        variant = variant.model_copy(update={"network": variant.network.scale_sizes(budget.scale)})
    else:
        hashes["init_from"] = read_json(INPUTS / "init.json")
    encoders = (
        read_json(INPUTS / f"{key}.json") for key in ("bert", "bert_table") if key in features
    )
    return TrainingPlan(
        seed=params.seed,
        variant=variant,
        budget=budget,
        recipe=recipe,
        pos_hmm=params.ids.pos_hmm,
        encoder=next(encoders, None),
        hashes=hashes,
    )


if __name__ == "__main__":
    run_stage(main)
