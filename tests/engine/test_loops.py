"""The ways of playing a board (walked or fused, in one pass or two) must give the same bits."""

import ctypes
import threading

import numpy as np
import pytest

import hebbench
from boards import network
from hebbench.engine import loops
from hebbench.engine.checkpoints import Checkpoints
from hebbench.engine.machine import Machine
from hebbench.engine.moment import Moment
from hebbench_components.core import Component
from hebbench_components.core.functions import SCALAR_FUNCTIONS

random = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def unfused(monkeypatch):
    monkeypatch.setattr(loops, "WALK_SECONDS", np.inf)
    loops.loop_for.cache_clear()
    yield
    loops.loop_for.cache_clear()


def patterns(inputs, outputs):
    return {
        "patterns": random.normal(size=(9, inputs)),
        "targets": random.normal(size=(9, outputs)),
    }


def unsupervised(rule, inputs, outputs, **settings):
    return network(rule, outputs, "Patterns", patterns(inputs, outputs), step_size=1e-3, **settings)


def taught(inputs, outputs, **settings):
    board = unsupervised("FullSynapse", inputs, outputs, **settings)
    board.add("criterion", "L2Criterion")
    board.connect("output -> criterion")
    board.connect("data.desired -> criterion.desired")
    return board


def scheduled(board):
    board.add("schedule", "Scheduler", shape="inverse", tau=5.0)
    board.connect("schedule -> synapse.step_size")
    return board


def layered():
    board = hebbench.Breadboard()
    board.add("data", "Patterns", order="shuffled", **patterns(13, 3))
    board.add("noise", "Noise")
    board.add("first", "FullSynapse", momentum=0.5, batch=3)
    board.add("hidden", "TanhAxon", size=14, bias=True)
    board.add("second", "FullSynapse", limit=0.2)
    board.add("output", "SigmoidAxon")
    board.add("criterion", "L2Criterion")
    board.connect("data -> noise -> first -> hidden -> second -> output -> criterion")
    board.connect("data.desired -> criterion.desired")
    return board


BOARDS = {
    "cloud": lambda: network(),
    "sanger": lambda: unsupervised("SangerSynapse", 23, 6),
    "large oja": lambda: unsupervised("OjaSynapse", 301, 15),
    "large normalised": lambda: unsupervised("NormalizedHebbSynapse", 301, 15),
    "large lms": lambda: scheduled(taught(301, 15)),
    "formula": lambda: unsupervised("FormulaSynapse", 13, 2).updated(
        {"synapse.rule": "eta * sin(y) * (x - w**3 / 7)"}
    ),
    "layered": layered,
}


def is_fused(loop):
    return ctypes.cast(loop._function, ctypes.c_void_p).value != loops.walk_address()


def state_after(board, *stretches):
    sim = hebbench.Simulation(board)
    for samples in stretches:
        sim.run(samples)
    return sim.now.values.tobytes()


@pytest.mark.parametrize("name", BOARDS)
def test_walked_fused_and_single_steps_give_the_same_bits(name):
    board = BOARDS[name]()
    walked = state_after(board, 41)
    assert state_after(board, *[1] * 41) == walked
    calls = hebbench.Simulation(board).now.program.calls
    (loop := loops.loop_for(calls.layout)).fuse(calls)
    assert is_fused(loop)
    assert state_after(board, 41) == state_after(board, 3, 1, 37) == walked


def test_a_run_fuses_its_loop_by_itself_and_other_settings_share_it(monkeypatch):
    boards = [network(step_size=0.01), network(step_size=0.02, source_settings={"angle": 10.0})]
    walked = [state_after(board, 50) for board in boards]
    monkeypatch.setattr(loops, "WALK_SECONDS", 0)
    state_after(boards[0], 1)
    for thread in threading.enumerate():
        if thread.name == "fuse":
            thread.join()
    assert is_fused(loops.loop_for(hebbench.Simulation(boards[1]).now.program.calls.layout))
    assert [state_after(board, 50) for board in boards] == walked


@pytest.mark.parametrize("signal", ["weights", "output"])
def test_an_update_put_off_until_the_next_pass_is_never_seen_late(signal):
    board = scheduled(taught(301, 15))
    sim = hebbench.Simulation(board)
    assert sim.now.program.settling.layout
    w, expected = sim["synapse"].weights, []
    for n in range(20):
        x, d = board["data"].patterns[n % 9], board["data"].targets[n % 9]
        y = w @ x
        w = w + 1e-3 / (1 + n / 5) * np.outer(d - y, x)
        expected.append(w if signal == "weights" else y)
    trace = sim.trace(f"synapse.{signal}", 1, 21)
    np.testing.assert_allclose(trace, expected, rtol=0, atol=1e-13)
    stepped = hebbench.Simulation(board)
    for row in trace:
        stepped.run(1)
        np.testing.assert_array_equal(getattr(stepped["synapse"], signal), row)


@pytest.mark.parametrize("rule", ["OjaSynapse", "SangerSynapse"])
@pytest.mark.parametrize(
    ("inputs", "outputs"), [(1, 1), (3, 2), (7, 5), (8, 4), (15, 9), (301, 15)]
)
def test_every_remainder_of_rows_and_columns_is_updated(rule, inputs, outputs):
    board = unsupervised(rule, inputs, outputs)
    sim = hebbench.Simulation(board)
    w = sim["synapse"].weights
    for x in board["data"].patterns:
        y = w @ x
        shares = np.outer(y, y) if rule == "OjaSynapse" else np.tril(np.outer(y, y))
        w = w + 1e-3 * (np.outer(y, x) - shares @ w)
    sim.run(9)
    np.testing.assert_allclose(sim["synapse"].weights, w, rtol=0, atol=1e-14)


def through(kind, values):
    """The block's output for one input, which may hold numbers that no board would accept."""
    board = hebbench.Breadboard()
    board.add("data", "Patterns", patterns=np.zeros((1, len(values))))
    board.add("block", kind)
    board.connect("data -> block")
    now = hebbench.Simulation(board).now
    now.program.calls.arrays[0].flags.writeable = True
    now.program.calls.arrays[0][0] = values
    machine = Machine(now.program, now.values)
    machine.play(0, 1)
    return now.program.find("block").read(machine.values)


@pytest.mark.parametrize(
    ("kind", "exact"), [("TanhAxon", np.tanh), ("SigmoidAxon", lambda x: 1 / (1 + np.exp(-x)))]
)
def test_activations_are_right_to_the_last_digits_over_the_whole_range(kind, exact):
    sizes = [*np.geomspace(1e-320, 1e308, 2000), *np.linspace(0, 45, 2000), 700, 709.6, np.inf]
    x = np.array([*sizes, *np.negative(sizes), np.nan])
    with np.errstate(over="ignore"):
        np.testing.assert_allclose(through(kind, x), exact(x), rtol=1e-15, atol=2e-308)


@pytest.mark.parametrize("name", SCALAR_FUNCTIONS)
def test_a_rules_functions_agree_with_numpy_in_every_lane(name):
    function = SCALAR_FUNCTIONS[name]
    x = np.array([-2.5, -1.5, -0.7, 0, 0.5, 1, 1.5, 2.5, 3, -3, 0.1, 9, -0.2])
    x = np.abs(x) + 0.1 if name in ("sqrt", "log", "log10") else x
    rule = f"{name}(x)" if function.nin == 1 else f"{name}(x, w)"
    source = {"patterns": [x]}
    sim = hebbench.Simulation(
        network("FormulaSynapse", 1, "Patterns", source, start="zero").updated(
            {"synapse.rule": rule}
        )
    )
    sim.run(1)
    expected = function(*(x, 0.0)[: function.nin])
    np.testing.assert_allclose(sim["synapse"].weights[0], expected, rtol=1e-15)


def test_a_kernel_that_can_raise_or_was_typed_at_a_prompt_runs_fused_too():
    class Checked(Component):
        @staticmethod
        def forward(x, y):
            if x[0] > 100:
                raise ValueError("too large")
            y[0] = 2 * x[0]

    board = hebbench.Breadboard()
    board.add("data", "Patterns", patterns=[[1.0], [3.0]])
    board.add("block", Checked())
    board.connect("data -> block")
    sim = hebbench.Simulation(board)
    sim.run(1)
    assert sim["block"].output == [2]
    (loop := loops.loop_for(sim.now.program.calls.layout)).fuse(sim.now.program.calls)
    sim.run(1)
    assert is_fused(loop)
    assert sim["block"].output == [6]


def test_checkpoints_keep_to_their_budget_and_stay_evenly_spread():
    def moment(sample):
        return Moment(sample, None, None, np.zeros(125))

    checkpoints = Checkpoints(moment(0), budget=54_000)
    for sample in range(1, 3000):
        checkpoints.add(moment(sample))
        checkpoints.add_recent(moment(sample))
    assert checkpoints.bytes_held <= 54_000
    assert max(n - checkpoints.latest(n).sample for n in range(3000)) < 3000 / 20
    checkpoints.limit(12_000)
    assert checkpoints.bytes_held <= 12_000
    assert checkpoints.latest(0).sample == 0
