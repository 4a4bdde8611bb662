"""How long until the first sample: python tests/benchmarks/bench_waits.py

Each wait is timed in a fresh process, in processor time, once the kernel cache is complete.
The output is Markdown.
"""

import subprocess
import sys
import time


def since(began):
    return time.process_time() - began


def first_sample(board):
    import hebbench

    hebbench.Simulation(board).run(1)


def start():
    began = time.process_time()
    import hebbench

    first_sample(hebbench.example("6.5"))
    return since(began)


def slowest_lesson():
    import hebbench

    start()
    waits = []
    for lesson in hebbench.examples():
        began = time.process_time()
        first_sample(hebbench.example(lesson.id))
        waits.append(since(began))
    return max(waits)


def rewired(*changes):
    """The longest wait over boards in which the synapse of job B gives way to another."""
    from jobs import JOBS

    import hebbench

    sim, waits = hebbench.Simulation(JOBS[1].board()), []
    sim.run(1000)
    for kind, settings in changes:
        began = time.process_time()
        board = sim.board
        board.remove("w0")
        board.add("w0", kind, step_size=1e-4, **settings)
        board.connect("input -> w0 -> layer0")
        sim.restart(board, sim.now.learned())
        sim.run(1)
        waits.append(since(began))
    return max(waits)


def rewiring():
    kinds = ("OjaSynapse", "HebbianSynapse", "NormalizedHebbSynapse", "ApexSynapse")
    return rewired(*[(kind, {"momentum": momentum}) for kind in kinds for momentum in (0, 0.5)])


def new_formula():
    never_seen = time.time()
    return rewired(("FormulaSynapse", {"rule": f"eta * y * (x - x_hat_upto - w / {never_seen})"}))


WAITS = {
    "From `import hebbench` to a lesson's first sample": start,
    "The slowest lesson, from its file": slowest_lesson,
    "The slowest of eight rewirings": rewiring,
    "A formula never seen before": new_formula,
}


def main():
    from hebbench.engine.warmup import warm_up

    warm_up()
    print("| Wait | Best of three |\n|---|--:|")
    for title, wait in WAITS.items():
        command = [sys.executable, __file__, wait.__name__]
        best = min(float(subprocess.check_output(command)) for _ in range(3))
        print(f"| {title} | {best * 1e3:.0f} ms |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(globals()[sys.argv[1]]())
    else:
        main()
