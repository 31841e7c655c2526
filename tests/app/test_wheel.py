"""The built wheel, outside the checkout, with only its declared dependencies importable."""

import os
import subprocess
import sys
from importlib.metadata import distribution, distributions, packages_distributions
from types import SimpleNamespace

import httpx
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.app.servers import start_server_process
from tests.imports import ROOT
from transcouplet import check

pytestmark = pytest.mark.slow

UPPER, LOWER = "春风送暖千山绿", "细雨迎新万户红"


def collect_dependencies(package, extras=()):
    """The names of `package` and of all that its installation requires."""
    names = {canonicalize_name(package.name)}
    for requirement in map(Requirement, package.requires or []):
        marker = requirement.marker
        if not marker or any(marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            names |= collect_dependencies(distribution(requirement.name), requirement.extras)
    return names


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    directory = tmp_path_factory.mktemp("wheel")
    install = ["-m", "pip", "install", "-q", "--no-deps", "--no-index", "--no-build-isolation"]
    site_directory = directory / "site"
    subprocess.run([sys.executable, *install, "--target", site_directory, ROOT], check=True)

    [package] = distributions(path=[str(site_directory)])
    required = collect_dependencies(package)
    blocked = [
        module
        for module, providers in packages_distributions().items()
        if required.isdisjoint(map(canonicalize_name, providers))
    ]
    assert {"torch", "transformers", "pyarrow"} <= set(blocked)
    # Importing a module raises ImportError if its entry in sys.modules is None.
    source = f"import sys\nfor name in {blocked!r}:\n    sys.modules.setdefault(name, None)\n"
    (site_directory / "sitecustomize.py").write_text(source, encoding="utf-8")

    environment = os.environ | {"PYTHONPATH": str(site_directory), "LC_ALL": "C.UTF-8"}
    options = {"cwd": directory, "env": environment}
    return SimpleNamespace(
        site_directory=site_directory, program=site_directory / "bin/transcouplet", options=options
    )


def run_process(installation, *command, expected_code=0):
    result = subprocess.run(command, capture_output=True, encoding="utf-8", **installation.options)
    assert result.returncode == expected_code, result.stderr
    return result


def test_installation_imports_wheel_and_not_torch(installation):
    program = "import transcouplet; print(transcouplet.__file__); import torch"
    result = run_process(installation, sys.executable, "-c", program, expected_code=1)
    assert result.stdout.startswith(str(installation.site_directory))
    assert "ModuleNotFoundError" in result.stderr


def test_wheel_runs_commands_without_torch(installation):
    def run_cli(*arguments):
        return run_process(installation, installation.program, *arguments).stdout

    assert check(UPPER, run_cli("write", UPPER)).ok
    assert "Passes" in run_cli("check", UPPER, LOWER)
    upper, lower, scroll = run_cli("compose", "--occasion", "春节", "--seed", "1").split()
    run_cli("print", upper, lower, "--scroll", scroll, "-o", "couplet.pdf")
    assert (installation.options["cwd"] / "couplet.pdf").read_bytes().startswith(b"%PDF-")


def test_wheel_export_names_missing_extra(installation):
    directory = ROOT / "tests/model/format_1/aligned"
    result = run_process(installation, installation.program, "export", directory, expected_code=2)
    assert "torch" in result.stderr and "Traceback" not in result.stderr


def test_wheel_serves_page_and_api_without_torch(installation):
    with (
        start_server_process([installation.program], **installation.options) as (_, url),
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        assert [client.get(path).status_code for path in ("/", "/static/icon.svg")] == [200, 200]
        [answer] = client.post("/api/write", json={"line": UPPER}).json()["answers"]
        assert client.post("/api/check", json={"upper": UPPER, "lower": answer["text"]}).json()[
            "ok"
        ]
