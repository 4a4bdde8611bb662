"""What history costs and how fast it rewinds: python tests/benchmarks/bench_history.py

Times are the thread's processor time. The output is Markdown.
"""

import time

import numpy as np
from jobs import JOBS

import hebbench
from hebbench.engine.machine import Machine

SAMPLES = (10**8, 2 * 10**7, 50_000, 5 * 10**6)
SEEKS, STEPS_BACK = 40, 300


def seconds(work, *arguments):
    began = time.thread_time()
    work(*arguments)
    return time.thread_time() - began


def cost_of_history(sim, samples):
    """The share of the speed lost to checks and checkpoints, against the bare compiled loop."""
    bare = Machine(sim.now.program, sim.now.values)
    pairs = [(seconds(bare.play, 0, samples), seconds(sim.run, samples)) for _ in range(7)]
    without, with_history = np.min(pairs, axis=0)
    return 1 - without / with_history


def measure(job, samples):
    sim = hebbench.Simulation(job.board())
    run = seconds(sim.run, samples)
    targets = np.random.default_rng(0).integers(STEPS_BACK, samples, SEEKS)
    seek = max(seconds(sim.seek, target) for target in targets)
    back = [seconds(sim.seek, sim.sample - 1) for _ in range(STEPS_BACK)]
    held = sim.timeline.checkpoints.bytes_held
    sim.seek(samples)
    cost = cost_of_history(sim, samples // 10)
    held = max(held, sim.timeline.checkpoints.bytes_held)
    print(
        f"| {job} | {samples:,} | {run:.1f} s | {seek * 1e3:.1f} ms | 1/{run / seek:.0f} "
        f"| {np.median(back) * 1e3:.2f} ms | {max(back) * 1e3:.1f} ms "
        f"| {held / 1e6:.1f} MB | {cost:.0%} |",
        flush=True,
    )


def main():
    print(
        "| Job | Samples | Run | Slowest seek | Share of the run | Usual step back "
        "| Slowest step back | History | Speed lost |"
    )
    print("|---|" + "--:|" * 8)
    for job, samples in zip(JOBS, SAMPLES, strict=True):
        measure(job, samples)


if __name__ == "__main__":
    main()
