"""However a moment is reached, it has the bits of a straight run with the same edits."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hebbench
from boards import network
from hebbench.engine.observing import observe
from hebbench.model.sections import Phase


def busy_board():
    """Noise, shuffling, a schedule, momentum, batches, a delay line and a phase, all at once."""
    rows = np.random.default_rng(3).normal(size=(23, 3)) * [1.0, 0.5, 0.2]
    board = hebbench.Breadboard(seed=5)
    board.feed("data", rows, rows[:, :2] ** 2, order="shuffled")
    board.add("noise", "Noise", sd=0.05)
    board.add("input", "Axon")
    board.add("anneal", "Scheduler", length=400, final=0.2)
    board.add("first", "FullSynapse", step_size=0.02, momentum=0.6)
    board.add("hidden", "TanhAxon", size=4, bias=True)
    board.add("second", "FullSynapse", step_size=0.02, batch=3)
    board.add("output", "Axon", size=2)
    board.add("criterion", "L2Criterion")
    board.add("taps", "DelayLine", taps=3)
    board.add("oja", "OjaSynapse", step_size=0.005)
    board.add("filtered", "Axon", size=1)
    board.connect("data -> noise -> input -> first -> hidden -> second -> output -> criterion")
    board.connect("data.desired -> criterion.desired")
    board.connect("anneal -> first.step_size")
    board.connect("input -> taps -> oja -> filtered")
    board.phases = (Phase(150, set={"second.step_size": 0.01}),)
    return board


SIGNALS = ("first.weights", "second.weights", "oja.weights", "hidden.biases", "output", "filtered")


def state(simulation):
    return [np.asarray(simulation.value(name)).tobytes() for name in SIGNALS]


def apply(simulation, edit):
    simulation.randomize() if edit == "randomize" else simulation.set(*edit)


def straight_run(edits, samples):
    simulation = hebbench.Simulation(busy_board())
    for at, edit in edits:
        if at <= samples:
            simulation.run(at - simulation.sample)
            apply(simulation, edit)
    simulation.run(samples - simulation.sample)
    return simulation


EDITS = st.sampled_from(
    [
        "randomize",
        ("first.step_size", 0.005),
        ("first.momentum", 0.3),
        ("first.momentum", 0.0),
        ("second.step_size", 0.03),
        ("second.batch", 1),
        ("second.batch", 5),
        ("noise.sd", 0.2),
        ("oja.frozen", True),
        ("oja.frozen", False),
        ("data.order", "sequential"),
        ("anneal.final", 0.5),
        ("oja.weights", [[0.1] * 9]),
    ]
)
MOVES = st.one_of(
    st.tuples(st.just("run"), st.integers(0, 300)),
    st.tuples(st.just("run"), st.just(1)),
    st.tuples(st.just("seek"), st.integers(0, 500)),
    st.tuples(st.just("edit"), EDITS),
    st.tuples(st.just("trace"), st.integers(0, 200)),
    st.tuples(st.sampled_from(["reopen", "reopen with a probe"]), st.none()),
)


@settings(max_examples=60)
@given(st.lists(MOVES, min_size=3, max_size=14))
def test_any_way_to_a_moment_gives_the_bits_of_a_straight_run(tmp_path_factory, moves):
    path = tmp_path_factory.getbasetemp() / "replay.breadboard"
    simulation, edits = hebbench.Simulation(busy_board()), []
    for move, value in moves:
        if move == "run":
            simulation.run(value)
        elif move == "seek":
            simulation.seek(value)
        elif move == "edit":
            edits = [(at, edit) for at, edit in edits if at <= simulation.sample]
            edits.append((simulation.sample, value))
            apply(simulation, value)
        elif move == "trace":
            simulation.trace("first.weights", 0, value)
        else:
            simulation.save(path)
            board = hebbench.load(path)
            if "probe" in move:
                board.connect("hidden", board.add(board.unused_key("scope"), "Scope"))
            simulation = hebbench.Simulation(board)
            assert not simulation.notices
    assert state(simulation) == state(straight_run(edits, simulation.sample))


def test_a_trace_holds_what_each_seek_shows():
    simulation = straight_run([(20, "randomize"), (40, ("oja.weights", [[0.2] * 9]))], 170)
    for name in SIGNALS:
        trace = simulation.trace(name, 0, 170)
        for sample in (0, 1, 19, 20, 21, 40, 150, 169):
            simulation.seek(sample)
            assert trace[sample].tobytes() == simulation.value(name).tobytes()


def test_an_edit_in_the_past_drops_later_ones_and_keeps_the_old_future_as_a_ghost():
    simulation = straight_run([(100, ("first.step_size", 0.001))], 200)
    old_end = state(simulation)
    simulation.seek(50)
    simulation.set("noise.sd", 0.3)
    simulation.run(150)
    assert state(simulation) == state(straight_run([(50, ("noise.sd", 0.3))], 200))
    simulation.ghost.seek(200)
    assert state(simulation.ghost) == old_end


def test_reset_keeps_the_sliders_and_forgets_the_edits():
    simulation = straight_run([(30, "randomize"), (60, ("first.step_size", 0.001))], 100)
    simulation.reset()
    simulation.run(80)
    fresh = hebbench.Simulation(busy_board().updated({"first.step_size": 0.001}))
    fresh.run(80)
    assert state(simulation) == state(fresh)


def test_a_second_network_changes_nothing_in_the_first():
    board = busy_board()
    board.add("more", "Cloud")
    board.add("more_noise", "Noise")
    board.connect("more -> more_noise")
    simulation = hebbench.Simulation(board)
    simulation.run(200)
    assert state(simulation) == state(straight_run([], 200))


def test_until_stops_on_the_first_sample_that_meets_it():
    simulation = hebbench.Simulation(network("HebbianSynapse"))
    assert simulation.run(10**6, until="norm(synapse.weights) > 10")
    norms = np.linalg.norm(simulation.trace("synapse.weights")[:, 0], axis=1)
    assert norms[-1] > 10 >= norms[:-1].max()


def test_divergence_stops_at_the_last_sample_that_numpy_finds_finite():
    rows = np.random.default_rng(0).normal(size=(50, 2))
    board = network("HebbianSynapse", step_size=0.5, weights=[[0.3, 0.1]])
    board.feed("data", rows)
    weights, last = np.array([0.3, 0.1]), 0
    with np.errstate(all="ignore"):
        while np.isfinite(
            weights := weights + 0.5 * (weights @ rows[last % 50]) * rows[last % 50]
        ).all():
            last += 1
    simulation = hebbench.Simulation(board)
    with pytest.raises(hebbench.Diverged) as caught:
        simulation.run(10**6)
    assert (caught.value.component, caught.value.sample) == ("synapse", last)
    assert simulation.sample == last
    assert np.isfinite(simulation["synapse"].weights).all()


def test_a_changed_data_file_is_noticed_and_the_saved_weights_are_kept(tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("a,b\n1,2\n-2,-3\n")
    simulation = hebbench.Simulation(network(source="FileSource", source_settings={"path": data}))
    simulation.run(100)
    simulation.save(tmp_path / "run.breadboard")
    data.write_text("a,b\n1,2\n-2,-3\n5,1\n")
    with pytest.warns(UserWarning, match="data file has changed"):
        reopened = hebbench.Simulation(hebbench.load(tmp_path / "run.breadboard"))
    assert (reopened["synapse"].weights == simulation["synapse"].weights).all()


def test_a_question_about_a_part_that_has_gone_is_refused():
    with pytest.raises(hebbench.BoardError, match="gone is not part"):
        observe(hebbench.Simulation(network()).now, ["gone.input"])
