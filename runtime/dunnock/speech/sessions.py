"""The one place that opens an ONNX network."""

import os
from pathlib import Path
from typing import Any


def open_session(model: Path, threads: int = 1) -> Any:
    """An onnxruntime session that sends no telemetry, spins no thread and gives memory back."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # An arena would hold the memory of the longest utterance for ever.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(model), options, ["CPUExecutionProvider"])
