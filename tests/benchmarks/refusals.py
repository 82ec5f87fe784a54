"""How soon, and in how much memory, input past each stated limit is refused.

    python -m tests.benchmarks.refusals

Each case runs in a process of its own. The time leaves out Python's start.
"""

import io
import resource
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
import zlib
from pathlib import Path

from PIL import Image

MEMORY_CAP = 2 * 10**9


def sparse(path, size):
    with path.open("wb") as file:
        file.write(b"image,tags\n")
        file.truncate(size)


def huge_picture(root):
    """Only the header says so, as in a decompression bomb."""
    small = io.BytesIO()
    Image.new("L", (1, 1)).save(small, "PNG")
    data = small.getvalue()
    header = b"IHDR" + struct.pack(">II", 20_000, 20_000) + data[24:29]
    (root / "b.png").write_bytes(
        data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]
    )


def huge_workbook(root):
    with zipfile.ZipFile(root / "labels.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("xl/sharedStrings.xml", "")
        book.filelist[0].file_size = 2 * 10**9  # as its directory would say


def many_cells(root):
    import openpyxl

    book = openpyxl.Workbook()
    for row in range(1, 3100):
        book.active.cell(row, 16_384, "x")
    book.save(root / "labels.xlsx")


def many_tags(root):
    rows = (f"a.jpg,{'|'.join(f't{n}_{t}' for t in range(1000))}" for n in range(1001))
    (root / "labels.csv").write_text("\n".join(["image,tags", *rows]))


def writing(name, text):
    return lambda root: (root / name).write_text(text)


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
CASES = {
    "400 megapixels": huge_picture,
    "an image of 1.1 GB": lambda root: sparse(root / "b.jpg", 11 * 10**8),
    "a label file of 1.1 GB": lambda root: sparse(root / "labels.csv", 11 * 10**8),
    "a sidecar of 11 MB": lambda root: sparse(root / "a.txt", 11 * 10**6),
    "a workbook of 2 GB unpacked": huge_workbook,
    "a workbook of 51 million cells": many_cells,
    "a cell of a million characters": writing("labels.csv", "image,tags\na.jpg," + "x" * 10**6),
    "XML 100,000 deep": writing("a.xml", "<a>" * 10**5 + "</a>" * 10**5),
    "JSON 100,000 deep": writing("labels.json", "[" * 10**5 + "]" * 10**5),
    "XML entities": writing("a.xml", f'<!DOCTYPE a [<!ENTITY e0 "ha">{ENTITIES}]><a>&e9;</a>'),
    "1,001,000 tags": many_tags,
}


def attempt(name, root):
    from annotator_gui.dataset.opening import open_dataset
    from annotator_gui.dataset.summary import summarise
    from annotator_gui.errors import UserError

    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    started = time.process_time()
    try:
        said = "; ".join(map(str, summarise(open_dataset(root)).problems))
    except UserError as error:
        said = str(error)
    seconds, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF)
    print(f"{name:<32}{seconds:5.2f} CPU-s{peak.ru_maxrss // 1000:5} MB  {said or 'NOT REFUSED'}")


def main():
    print(f"Target: each within 1 s, under a cap of {MEMORY_CAP // 10**6:,} MB.", flush=True)
    for name, write in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            Image.new("RGB", (4, 4)).save(Path(folder, "a.jpg"))
            write(Path(folder))
            subprocess.run([sys.executable, "-m", __spec__.name, name, folder], check=True)


if __name__ == "__main__":
    attempt(*sys.argv[1:]) if sys.argv[1:] else main()
