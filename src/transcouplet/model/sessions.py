"""Loading an exported graph into ONNX Runtime. Imports no torch."""

import os

# ONNX Runtime's builds send usage events to Microsoft unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

from transcouplet.model.bundled import WEIGHTS_FILE


def create_session(
    graph: bytes, weights: bytes, thread_count: int, spin_microseconds: int = 0
) -> onnxruntime.InferenceSession:
    """The session reads `weights` in place, so the caller must keep a reference to it.

    `spin_microseconds` is how long the session's threads stay awake after a run.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = thread_count
    options.log_severity_level = 4  # errors are raised, and need not be logged too
    options.enable_mem_pattern = False  # it would keep a plan for every input shape
    # Each session has its own threads, whose spinning would slow the next session's run.
    if spin_microseconds:
        options.add_session_config_entry(
            "session.intra_op.spin_duration_us", str(spin_microseconds)
        )
    else:
        options.add_session_config_entry("session.force_spinning_stop", "1")
    # Without VNNI, x86 products of uint8 and int8 saturate. This selects an exact kernel there.
    options.add_session_config_entry("session.x64quantprecision", "1")
    # From memory: ONNX Runtime rejects a weights file outside the graph's directory.
    options.add_external_initializers_from_files_in_memory(
        [WEIGHTS_FILE], [weights], [len(weights)]
    )
    options.add_session_config_entry("session.use_external_initializer_file_buffers_directly", "1")
    return onnxruntime.InferenceSession(
        graph,
        options,
        ["CPUExecutionProvider"],
        enable_fallback=False,
        disabled_optimizers=["SkipLayerNormFusion"],  # slower than the two operators it replaces
    )
