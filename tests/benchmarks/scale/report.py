"""One line for each figure, with its target at 100,000 images."""

import time
from contextlib import contextmanager


def private_memory(process):
    """In MB. Mapped files are left out: the system shares them, and drops them at need."""
    memory = process.memory_info()
    return (memory.rss - getattr(memory, "shared", 0)) / 1e6


def report(name, value, unit="s", target="", remark=""):
    if unit == "s" and value < 1:
        value, unit = 1000 * value, "ms"
    figure = f"{value:,.{0 if unit not in ('s', 'x', '%') else 1}f} {unit}"
    notes = "; ".join(filter(None, [target and f"target {target}", remark]))
    print(f"  {name:<44}{figure:>10}   {notes}".rstrip(), flush=True)


@contextmanager
def timed(name, target=""):
    started = time.perf_counter()
    yield
    report(name, time.perf_counter() - started, "s", target)
