"""Evaluate, explain and correct the tags of multi-label image datasets."""

import os

from annotator_gui.telemetry import turn_off_telemetry

# Every process passes here before it can load an encoder: commands, workers, a cluster's too.
turn_off_telemetry()

# Idle numerical threads otherwise spin for a tenth of a second. numpy's and SciPy's then slow each
# other, and both slow the window. These are read when numpy is first imported.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
