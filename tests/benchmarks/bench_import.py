"""Time reading CSV files beside np.loadtxt: python tests/benchmarks/bench_import.py

ROWS and COLUMNS may follow, such as 1000000 2 for a narrow table.
"""

import io
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from hebbench.data import read_table, select

BLOCK_ROWS = 1000


def load_in_thread(path):
    """Seconds taken, and the longest that this thread was kept waiting, as a window's would be."""
    start = last = time.perf_counter()
    stall = 0.0
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(lambda: select(read_table(path, progress=lambda _: None), missing="mean"))
        while not job.done():
            time.sleep(0.005)
            now = time.perf_counter()
            stall, last = max(stall, now - last), now
        job.result()
    return time.perf_counter() - start, stall


def main(rows=100_000, columns=64):
    text = io.StringIO()
    values = np.random.default_rng(0).normal(size=(BLOCK_ROWS, columns))
    np.savetxt(text, values, "%.6f", ",")
    clean = text.getvalue()
    lines = clean.splitlines(keepends=True)
    blocks = {
        "clean": clean,
        "decimal commas": clean.replace(",", ";").replace(".", ","),
        "with labels": clean.replace("\n", ",setosa\n"),
        "quoted labels": clean.replace("\n", ',"setosa"\n'),
        "gaps in 1% of rows": "".join(
            line[line.index(",") :] if n % 100 == 50 else line for n, line in enumerate(lines)
        ),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        path.write_text(clean * (rows // BLOCK_ROWS))
        start = time.perf_counter()
        np.loadtxt(path, delimiter=",")
        peer = time.perf_counter() - start
        print(f"{rows:,} x {columns}; np.loadtxt takes {peer:.2f} s on the clean file")
        for name, block in blocks.items():
            path.write_text(block * (rows // BLOCK_ROWS))
            seconds, stall = load_in_thread(path)
            print(f"{name:20}{seconds:6.2f} s {seconds / peer:5.1f} x, stall {stall * 1000:.0f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
