"""Publish the loss curve during training, so that a running job can be watched."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from stages.paths import LIVE
from stages.runtime import is_main_process, resolve_user_path
from transcouplet.files import write_json

type Curve = Sequence[Mapping[str, Any]]  # one point per validation: `step` and the losses


@contextmanager
def open_curve_logger(name: str, curve_file: Path) -> Iterator[Callable[[Curve], None]]:
    """Yield a function that rewrites `curve_file`, and logs the new points to DVCLive.

    It takes the whole curve, so that a resumed run also logs the points in its checkpoint.
    """
    if not is_main_process():
        yield lambda curve: None
        return
    logged_count = 0
    with _open_live(name) as live:

        def log_curve(curve: Curve) -> None:
            nonlocal logged_count
            write_json(curve_file, curve)
            for point in curve[logged_count:] if live else ():
                live.step = point["step"]
                for metric, value in point.items():
                    if metric != "step" and value is not None:
                        live.log_metric(metric, value)
                live.next_step()
            logged_count = len(curve)

        yield log_curve


def _open_live(name: str) -> AbstractContextManager[Any]:
    """A `dvclive.Live` if DVC runs this stage and DVCLive is installed, and otherwise None."""
    if "DVC_ROOT" not in os.environ or not find_spec("dvclive"):
        return nullcontext()
    from dvclive import Live  # type: ignore[attr-defined]
    from scmrepo.exceptions import SCMError

    # In the workspace, because a queued experiment's own directory has a random name.
    directory = resolve_user_path(LIVE / os.environ.get("DVC_EXP_NAME", "workspace") / name)
    try:
        return Live(str(directory), report="html", save_dvc_exp=False, dvcyaml=None)
    except SCMError:  # DVCLive needs a commit, and `dvc repro` does not
        return nullcontext()
