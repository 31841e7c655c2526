import shutil

import pytest

from tests import tiny
from tests.pipeline.project import commit_all, copy_project, reproduce


@pytest.fixture(scope="session")
def built_project(tmp_path_factory, bert_directory):
    """A Git repository in which `dvc repro` has run on the tiny profile. Read-only."""
    directory = copy_project(tmp_path_factory.mktemp("dvc") / "对联 project", bert_directory)
    reproduce(directory)
    commit_all(directory)
    return directory


@pytest.fixture
def project_copy(built_project, tmp_path):
    return shutil.copytree(built_project, tmp_path / "a project")  # DVC's queue needs an ASCII path


@pytest.fixture
def empty_project(tmp_path, bert_directory):
    """The sample and the tiny profile's params, with no stage run yet."""
    return tiny.write_project(tmp_path, bert_directory)
