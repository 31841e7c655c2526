import os

import pytest
from hypothesis import settings

from tests import tiny
from tests.imports import ROOT

os.environ["CUDA_VISIBLE_DEVICES"] = ""  # the tests compare exact results, which needs the CPU
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    directory = ROOT.parent / "shared"
    if not (directory / "couplet").is_dir():
        pytest.skip("needs a mirror of the real corpus in ../shared")
    return directory


@pytest.fixture(scope="session")
def bert_directory(tmp_path_factory):
    return tiny.write_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def features(tmp_path_factory, bert_directory):
    """A directory in which the stages up to `plan` have run on the tests' profile."""
    directory = tiny.write_project(tmp_path_factory.mktemp("features"), bert_directory)
    tiny.run_stages(directory, "inputs download filter ids glyphs bert bert_table plan")
    return directory
