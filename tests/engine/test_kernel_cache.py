"""Each test starts fresh processes on a cache folder of its own."""

import json
import os
import subprocess
import sys
import time

import pytest

from hebbench.engine import warmup

# One sample of Oja's rule: y = 1, so w = [1, 0] + 0.5 * ([1, 2] - [1, 0]).
RUN = """
import json, sys
import hebbench
from hebbench.engine import native

built, build = [], native.build
native.build = lambda *arguments: built.append(1) or build(*arguments)
board = hebbench.Breadboard()
board.add("data", "Patterns", patterns=[[1, 2]], order=sys.argv[1])
board.add("oja", "OjaSynapse", weights=[[1, 0]], step_size=0.5)
board.connect("data -> oja")
sim = hebbench.Simulation(board)
sim.run(1)
print(json.dumps([sim["oja"].weights.tolist(), len(built), "numba" in sys.modules]))
"""


def start(cache, order="sequential"):
    environment = {**os.environ, "HEBBENCH_CACHE": str(cache)}
    command = [sys.executable, "-c", RUN, order]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE)


def finish(process):
    """How many functions it compiled, and whether it started numba."""
    weights, *effort = json.loads(process.communicate(timeout=120)[0])
    assert weights == [[1, 1]]
    return tuple(effort)


def test_a_second_start_compiles_nothing_and_leaves_numba_alone(tmp_path):
    assert finish(start(tmp_path, "shuffled")) == (3, True)
    assert finish(start(tmp_path, "shuffled")) == (0, False)


def test_files_written_at_once_are_whole_and_damaged_ones_are_replaced(tmp_path):
    for process in [start(tmp_path) for _ in range(2)]:
        finish(process)
    assert finish(start(tmp_path)) == (0, False)

    cut, flipped, swapped = files = sorted(tmp_path.glob("*/*"))
    whole = [file.read_bytes() for file in files]
    cut.write_bytes(whole[0][:100])
    flipped.write_bytes(whole[1][:200] + bytes([whole[1][200] ^ 1]) + whole[1][201:])
    swapped.write_bytes(whole[0])
    assert finish(start(tmp_path)) == (3, False)
    assert [file.read_bytes() for file in files] == whole


def test_a_cache_that_cannot_be_written_still_runs(tmp_path, monkeypatch):
    # Permissions would not stop an administrator, but a file in the folder's place does.
    (blocked := tmp_path / "file").touch()
    assert finish(start(blocked)) == (3, False)
    monkeypatch.setattr(warmup, "cache_folder", lambda: blocked / "folder")
    assert warmup.start_in_background() is None


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HEBBENCH_CACHE", str(tmp_path))
    monkeypatch.setattr(warmup, "cache_folder", warmup.cache_folder.__wrapped__)
    return warmup.cache_folder()


def test_one_warm_up_serves_two_windows_and_ends_with_its_own(cache):
    process = warmup.start_in_background()
    try:
        assert warmup.start_in_background() is None
        # The third kernel needs numba, whose libraries must load while the pipe is being read.
        deadline = time.monotonic() + 300
        while len(list(cache.glob("*.bin"))) < 3:
            assert process.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.05)
    finally:
        process.stdin.close()  # as the system does when the window's process ends
    assert process.wait(timeout=120) == 0
    assert not (cache / "warming").exists()
    assert not list(cache.glob("*.complete"))


def test_a_complete_cache_starts_no_process(cache, monkeypatch):
    monkeypatch.setattr(warmup, "_lessons", list)
    monkeypatch.setattr(warmup, "_palette", list)
    warmup.warm_up()
    assert warmup.start_in_background() is None


def test_the_cache_is_no_longer_complete_after_an_update_of_the_system(cache, monkeypatch):
    before = warmup._marker()
    monkeypatch.setattr(warmup.platform, "release", lambda: "the next")
    assert warmup._marker() != before


def test_a_run_has_the_same_bits_whether_or_not_numba_has_started():
    """On Windows, numba changes which runtime's cos and log a kernel is linked to."""
    script = (
        "import hashlib, sys, hebbench; from hebbench.engine import translation; {}"
        "trace = hebbench.Simulation(hebbench.example('6.5')).trace('data.output', 0, 500);"
        "print(hashlib.sha256(trace).hexdigest(), 'numba' in sys.modules)"
    )
    started, warm = (
        subprocess.check_output([sys.executable, "-c", script.format(first)], text=True).split()
        for first in ("translation.start_numba();", "")
    )
    assert (started, warm) == ([warm[0], "True"], [started[0], "False"])
