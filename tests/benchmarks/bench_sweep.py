"""Sweeps: a thousand seeds of job A, beside JAX's vmap; two cores against one; memory; and the
window's default experiments on every lesson.

python tests/benchmarks/bench_sweep.py      (JAX is in the dependency group "benchmarks")
"""

import contextlib
import importlib.util
import time
import tracemalloc

import numpy as np
from jobs import JOBS, ROWS, oja

import hebbench
from hebbench.experiments.batches import cores
from hebbench.experiments.suggestions import suggested
from hebbench.gui.experiments.grids import GridStudy
from hebbench.gui.experiments.studies import CurveStudy

SEEDS, SAMPLES = 1000, 5000


def best_seconds(work, repeats=5):
    work()
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - began)
    return min(seconds)


def random_starts(job):
    return job.board().updated({"w0.weights": ()})


def against_jax(job, board, ours):
    import jax

    jax.config.update("jax_enable_x64", True)
    inputs = jax.numpy.asarray(job.data()[0])
    measures = {"w": "w0.weights"}
    starts, ends = (
        np.array([row["w"] for row in hebbench.sweep(board, {}, SEEDS, n, measures=measures)])
        for n in (0, SAMPLES)
    )

    def one_run(w):
        def step(weights, n):
            return oja(jax.numpy, weights, inputs[n % ROWS], None, job.step_size), None

        return jax.lax.scan(step, (w,), jax.numpy.arange(SAMPLES))[0][0]

    every_run = jax.jit(jax.vmap(one_run))
    began = time.perf_counter()
    np.testing.assert_allclose(every_run(starts), ends, atol=1e-9)
    first = time.perf_counter() - began
    theirs = best_seconds(lambda: every_run(starts).block_until_ready())
    print(f"  JAX vmap: {theirs:.3f} s once compiled, {first:.3f} s the first time")
    print(f"  ours takes {ours / theirs:.1f} and {ours / first:.1f} times as long")


def peak_bytes(board, seeds):
    """Besides the rows."""
    tracemalloc.start()
    rows = hebbench.sweep(board, seeds=seeds, samples=100)
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak - held, held // len(rows)


def default_experiments():
    """The seconds that each takes, theory included, with its lesson and kind."""
    for example in hebbench.examples():
        board = hebbench.example(example.id)
        for kind, study in (("ensemble", CurveStudy), ("sweep", GridStudy), ("race", CurveStudy)):
            with contextlib.suppress(hebbench.BoardError):  # nothing there to race
                began = time.perf_counter()
                list(study(board, suggested(board, kind)).filling(lambda: None))
                yield time.perf_counter() - began, example.id, kind


def main():
    board = random_starts(JOBS[0])
    alone, ours = (
        best_seconds(lambda n=n: hebbench.sweep(board, {}, SEEDS, SAMPLES, threads=n))
        for n in (1, None)
    )
    print(f"{JOBS[0]}: {SEEDS:,} seeds of {SAMPLES:,} samples")
    print(f"  {ours:.3f} s on {cores()} cores, {alone:.3f} s on one")
    if importlib.util.find_spec("jax"):
        against_jax(JOBS[0], board, ours)
    else:
        print("  JAX is not installed")

    board = random_starts(JOBS[1])
    for seeds, samples in ((64, 100_000), (SEEDS, SAMPLES)):
        one, two = (
            best_seconds(
                lambda n=n, a=(seeds, samples): hebbench.sweep(board, {}, *a, threads=n), 3
            )
            for n in (1, 2)
        )
        print(f"{JOBS[1]}: {seeds:,} seeds of {samples:,} samples")
        print(f"  {one:.3f} s on one thread, {two:.3f} s on two: {one / two:.2f} times")

    for seeds in (500, 5000):
        extra, row = peak_bytes(board, seeds)
        print(f"{seeds:,} runs: {row} bytes a row, and at the peak {extra / 1e3:,.0f} kB besides")

    timed = sorted(default_experiments(), reverse=True)
    print(f"{len(timed)} default experiments: median {timed[len(timed) // 2][0]:.2f} s")
    for seconds, lesson, kind in timed[:3]:
        print(f"  {seconds:.2f} s: the {kind} of {lesson}")


if __name__ == "__main__":
    main()
