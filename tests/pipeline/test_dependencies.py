"""The `deps` in dvc.yaml, checked against the import graph."""

from pathlib import Path

import pytest

from stages.versions import LIBRARIES, get_version
from tests.imports import ROOT, find_transitive_imports, list_imported_names
from tests.pipeline import project

PACKAGE = Path("src/transcouplet")
ALL_STAGES = {name: stage.get("do", stage) for name, stage in project.STAGES.items()}
STAGES = {name: stage for name, stage in ALL_STAGES.items() if not stage.get("always_changed")}
# Error reporting, validation, paths and atomic writes, which decide no output.
PLUMBING = {
    *(PACKAGE / f"{name}.py" for name in ["errors", "files", "schema"]),
    *(Path(f"stages/{name}.py") for name in ["live", "paths", "resume", "runtime", "start"]),
}
# Modules that a stage imports, but whose code does not contribute to its output.
UNUSED_IMPORTS = {
    "download": ["form", "pairs.py", "symbols.py"],  # it lists and copies files, and parses none
}
UNUSED_ASSETS = {
    "predict": {"endings.toml", "scrolls.toml"},  # these apply only to composing
    "download": {"added_words.txt", "allowed_words.txt"},  # these apply only to generation
    "filter": {"added_words.txt", "allowed_words.txt", "badwords.txt"},  # it reads data/raw's copy
}
# The import name of each library whose version can change a stage's output.
VERSIONED_IMPORTS = {
    "PIL": "pillow",
    "pingshui_rhyme": "pingshui-rhyme",
    **{name: name for name in ["jieba", "onnxruntime", "opencc", "pypinyin", "sacrebleu", "torch"]},
    "transformers": "transformers",
}


def list_code_dependencies(stage):
    paths = (Path(path.replace("${src}", str(PACKAGE))) for path in STAGES[stage]["deps"])
    return {path for path in paths if path.parts[0] in ("src", "stages")}


def find_used_modules(stage):
    unused = [PACKAGE / name for name in UNUSED_IMPORTS.get(stage, [])]
    modules = find_transitive_imports(Path(f"stages/{stage}.py"), PLUMBING)
    return {module for module in modules if not any(map(module.is_relative_to, unused))}


@pytest.mark.parametrize("stage", STAGES)
def test_dependencies_cover_every_imported_module(stage):
    dependencies = list_code_dependencies(stage)
    modules = find_used_modules(stage)
    assert {path for path in modules if not any(map(path.is_relative_to, dependencies))} == set()


@pytest.mark.parametrize("stage", STAGES)
def test_every_dependency_exists_and_contains_an_imported_module(stage):
    dependencies, modules = list_code_dependencies(stage), find_used_modules(stage)
    assert {path for path in dependencies if not (ROOT / path).exists()} == set()
    code = {path for path in dependencies if "assets" not in path.parts}
    assert {path for path in code if not any(m.is_relative_to(path) for m in modules)} == set()


@pytest.mark.parametrize("stage", STAGES)
def test_dependencies_cover_every_asset_that_an_imported_module_names(stage):
    source = "".join((ROOT / path).read_text(encoding="utf-8") for path in find_used_modules(stage))
    assets = {
        path.name for path in (ROOT / PACKAGE).glob("assets/*.*") if f'"{path.name}"' in source
    }
    listed = {path.name for path in list_code_dependencies(stage)}
    assert assets - listed - UNUSED_ASSETS.get(stage, set()) == set()


@pytest.mark.parametrize("stage", sorted(STAGES.keys() - {"report"}))
def test_recorded_versions_cover_every_imported_library(stage):
    consumers = [Path(path).stem for path in STAGES[stage]["deps"] if "${versions}" in path]
    recorded = {library for consumer in consumers for library in LIBRARIES[consumer]}
    imported = {name for module in find_used_modules(stage) for name in list_imported_names(module)}
    assert {VERSIONED_IMPORTS[name] for name in imported & VERSIONED_IMPORTS.keys()} <= recorded


def test_every_recorded_library_is_installed():
    names = {library for libraries in LIBRARIES.values() for library in libraries}
    assert {name for name in names if get_version(name) is None} == set()


@pytest.mark.parametrize("stage", ["bert", "teach", "train", "predict"])
def test_expensive_stage_does_not_depend_on_app_metrics_or_plumbing(stage):
    unrelated = {PACKAGE / "app/cli.py", PACKAGE / "evaluation/metrics.py", PACKAGE / "messages"}
    dependencies = list_code_dependencies(stage)
    assert not [
        path for path in unrelated | PLUMBING if any(map(path.is_relative_to, dependencies))
    ]


def test_no_dependency_lies_inside_output_that_run_cache_can_restore():
    """The header of dvc.yaml gives the reason."""
    outputs = {
        Path(output)
        for stage in STAGES.values()
        for output in stage["outs"]
        if isinstance(output, str)
    }
    dependencies = {Path(path) for stage in ALL_STAGES.values() for path in stage.get("deps", [])}
    assert {path for path in dependencies if outputs.intersection(path.parents)} == set()
