"""Scripts that print each figure beside its target: python -m tests.benchmarks.NAME"""

import annotator_gui  # noqa: F401 - before numpy, as in the commands
