"""Time Simulation.run beside JAX and a numpy loop: python tests/benchmarks/bench_engine.py

All three use float64 and one core, and must end on the same weights. Times are processor time,
the best of several interleaved repeats, with compiling left out. "At first" is hebbench before
its loop is fused, which is a board's first few tenths of a second. The output is Markdown. JAX
is in the dependency group `benchmarks`.
"""

import argparse
import dataclasses
import os
import platform
import statistics
import threading
import time
from pathlib import Path
from unittest import mock

# Libraries read these as they load. A forced BLAS core type would slow numpy.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

import jax
import jax.numpy as jnp
import numpy as np
from jobs import JOBS, OTHER_SIZES, ROWS

import hebbench
from hebbench.engine import loops

jax.config.update("jax_enable_x64", True)


def with_hebbench(job, **settings):
    """Like its peers, a function that plays so many more epochs and returns the weights."""
    sim = hebbench.Simulation(job.board(**settings))

    def play(epochs):
        sim.run(epochs * ROWS)
        return [sim[f"w{k}"].weights for k in range(len(job.sizes) - 1)]

    return play


def with_numpy(job, update):
    inputs, targets, weights = job.data()
    rows, eta = list(zip(inputs, targets, strict=True)), job.step_size

    def play(epochs):
        nonlocal weights
        for x, d in rows * epochs:
            weights = update(np, weights, x, d, eta)
        return weights

    return play


def with_jax(job, update):
    inputs, targets, weights = jax.device_put(job.data())

    @jax.jit
    def train(weights, rows, epochs):
        def sample(weights, row):
            return update(jnp, weights, *row, job.step_size), None

        return jax.lax.fori_loop(0, epochs, lambda _, w: jax.lax.scan(sample, w, rows)[0], weights)

    def play(epochs):
        nonlocal weights
        weights = jax.block_until_ready(train(weights, (inputs, targets), epochs))
        return weights

    return play


def seconds(play, epochs):
    began = time.process_time()
    play(epochs)
    return time.process_time() - began


def race(players, repeats, length):
    """The best samples a second under each name, from (name, player) pairs."""
    expected, *others = [play(2) for _, play in players]
    for weights in others:
        for ours, theirs in zip(weights, expected, strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-11)
    epochs = [1] * len(players)
    for k, (_, play) in enumerate(players):
        while (taken := seconds(play, epochs[k])) < length / 2:
            epochs[k] = int(epochs[k] * min(10, length / max(taken, 1e-6)))
    best = {}
    for _ in range(repeats):
        for (name, play), count in zip(players, epochs, strict=True):
            best[name] = max(best.get(name, 0), count * ROWS / seconds(play, count))
    return best


def processor():
    if (info := Path("/proc/cpuinfo")).exists():
        return info.read_text().partition("model name")[2].split("\n")[0].strip("\t: ")
    return platform.processor()


def warm_up(play):
    """Run for as long as it takes the engine to fuse this board's loop."""
    epochs = 1
    while seconds(play, epochs) < 1.5 * loops.WALK_SECONDS:
        epochs *= 2
    for thread in threading.enumerate():
        if thread.name == "fuse":
            thread.join()


def compare(jobs, repeats, length):
    print("| Samples a second | hebbench | JAX | numpy | × JAX | × numpy | At first, × JAX |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    ratios, first_ratios = [], []
    for job in jobs:
        with mock.patch.object(loops, "WALK_SECONDS", np.inf):
            at_first = race([("walk", with_hebbench(job))], 3, length / 2)["walk"]
        warm_up(with_hebbench(job))
        players = [("numpy", with_numpy(job, update)) for update in job.updates]
        players += [("JAX", with_jax(job, update)) for update in job.updates]
        rate = race([*players, ("hebbench", with_hebbench(job))], repeats, length)
        ours = rate["hebbench"]
        ratios.append(ours / rate["JAX"])
        first_ratios.append(at_first / rate["JAX"])
        rates = " | ".join(f"{rate[name]:,.0f}" for name in ("hebbench", "JAX", "numpy"))
        figures = f"{ratios[-1]:.2f} | {ours / rate['numpy']:.0f} | {first_ratios[-1]:.2f}"
        print(f"| {job} | {rates} | {figures} |", flush=True)
    mean, first_mean = map(statistics.geometric_mean, (ratios, first_ratios))
    print(f"| Geometric mean | | | | **{mean:.2f}** | | {first_mean:.2f} |\n")


def compare_typed_rule(repeats, length):
    job = JOBS[1]
    typed = dataclasses.replace(job, synapse="FormulaSynapse")
    # Spelt unlike the built-in rule, which would share its kernel.
    rule = "eta * (y * x - y * x_hat_upto)"
    warm_up(with_hebbench(typed, rule=rule))
    players = [("built in", with_hebbench(job)), ("typed", with_hebbench(typed, rule=rule))]
    rate = race(players, repeats, length)
    print(f"Sanger's rule typed as `{rule}`: {rate['typed'] / rate['built in']:.2f} × built in")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.1, help="the length of one repeat")
    options = parser.parse_args()
    print(f"{processor()}; numpy {np.__version__}, JAX {jax.__version__}\n")
    compare(JOBS, options.repeats, options.seconds)
    print("Sizes that the engine was not tuned for:\n")
    compare(OTHER_SIZES, options.repeats, options.seconds)
    compare_typed_rule(options.repeats, options.seconds)


if __name__ == "__main__":
    main()
