"""One script per stage: read the params, call the library, write the outputs."""

import sys
from pathlib import Path

# A queued experiment must import its own copy of the code, not the workspace's editable install.
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))
