"""The key of a sweep's run: a hash of everything that determines its result."""

import hashlib
import json
from pathlib import Path
from typing import Any

from dvc.repo import Repo

from scripts.staleness import is_source_path
from scripts.studies import Overrides
from stages.params import Params
from stages.runtime import read_params, resolve_user_path
from stages.start import resolve_initial_model
from transcouplet.corpus.reading import list_corpus_files
from transcouplet.errors import InputError
from transcouplet.files import compute_fingerprint
from transcouplet.model.bundled import MODEL_FILES


def compute_code_fingerprint() -> str:
    """A hash of the pinned libraries, and of the source files that `dvc.yaml` lists as deps."""
    with Repo() as repository:
        stages = [stage for stage in repository.index.stages if stage.name != "report"]
        paths = {Path(dependency.def_path) for stage in stages for dependency in stage.deps}
    roots = [Path("constraints.txt"), *filter(is_source_path, paths)]
    files = {path for root in roots for path in (root, *root.rglob("*")) if path.is_file()}
    return compute_fingerprint(sorted(path for path in files if "__pycache__" not in path.parts))


def compute_run_key(overrides: Overrides, code_fingerprint: str) -> str:
    params = resolve_params(overrides)
    input_files = list(list_corpus_files(resolve_user_path(params.corpus))) if params.corpus else []
    if params.variants[params.run[0]].network is None:
        input_files += [resolve_initial_model(params.init_from) / name for name in MODEL_FILES]
    inputs_fingerprint = compute_fingerprint(filter(Path.is_file, input_files))
    contents = [_select_used_params(params), code_fingerprint, inputs_fingerprint]
    return hashlib.sha256(json.dumps(contents, sort_keys=True).encode()).hexdigest()


def resolve_params(overrides: Overrides) -> Params:
    """`params.yaml` with the overrides applied and the defaults filled in."""
    values = read_params()
    for key, value in overrides.items():
        *parents, name = key.split(".")
        section = values
        for parent in parents:
            if not isinstance(section := section.setdefault(parent, {}), dict):
                raise InputError("reports.invalid_override", key=key, parent=parent)
        section[name] = value
    params = Params.parse(values)
    if len(params.run) != 1:
        raise InputError("reports.one_variant_required", run=list(params.run))
    return params


def _select_used_params(params: Params) -> dict[str, Any]:
    """Without the other variants' entries, so that editing those invalidates nothing."""
    values = params.model_dump(mode="json", exclude={"mirror"})
    profile, variant = values["profiles"][params.profile], values["variants"][params.run[0]]
    budgets = [profile["train"][variant["family"]]]
    if prerequisite := budgets[0]["teacher"] or budgets[0]["pretraining"]:
        budgets.append(profile["train"][prerequisite])
    return values | {
        "variants": variant,
        "profiles": profile | {"train": budgets},
        "recipes": [values["recipes"][budget["recipe"]] for budget in budgets],
        "decode": values["decode"][variant["family"]],
    }
