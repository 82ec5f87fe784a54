"""Abuse the real window with a seeded random walk, and print each distinct fault."""

import argparse
import faulthandler
import os
import sys
import tempfile
import time
from pathlib import Path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    os.environ.update(QT_QPA_PLATFORM="offscreen", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    faulthandler.enable(all_threads=False)

    # Not at the top, where every worker process would import Qt too.
    from tests.ui.random_walk.faults import Faults
    from tests.ui.random_walk.walk import walk

    faults = Faults(announce=lambda report: print(f"\n=== {report}", flush=True))
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as home:
        footprints = walk(Path(home).resolve(), options.actions, options.seed, faults)
    print(f"\n{options.actions:,} actions in {time.monotonic() - started:.0f} s")
    for when, (memory, widgets) in zip(("Halfway", "At the end"), footprints, strict=True):
        print(f"{when}: {memory:.0f} MB and {widgets:,} widgets")
    print(f"Distinct faults: {len(faults.counts)} (target 0)")
    for fault, count in faults.counts.most_common():
        print(f"{count:>6}  {fault}")
    sys.exit(bool(faults.counts))


if __name__ == "__main__":
    main()
