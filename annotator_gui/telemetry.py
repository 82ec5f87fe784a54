"""Keeps onnxruntime from reporting to Microsoft, which its official builds do by default.

The only other dependency that reports is the Hugging Face client: see `encoders/download.py`.
"""

import os
import sys
import warnings

SWITCH = "ORT_DISABLE_TELEMETRY"


def turn_off_telemetry() -> None:
    """Call it before onnxruntime is imported, and again afterwards.

    Importing onnxruntime starts its uploader unless the variable is set, and nothing stops the
    uploader after that. The function only keeps further events from it, but it is all that some
    Windows builds obey.
    """
    was_off = os.environ.get(SWITCH, "").lower() in {"1", "true", "yes", "on", "y"}
    os.environ[SWITCH] = "1"  # child processes inherit it
    if onnxruntime := sys.modules.get("onnxruntime"):
        onnxruntime.disable_telemetry_events()
        if not was_off:
            warnings.warn(
                "onnxruntime was imported with its telemetry on, so it may report its own start "
                "to Microsoft. It will report nothing that Annotator does. To prevent both, "
                f"import annotator_gui first, or set {SWITCH}=1.",
                stacklevel=2,
            )
