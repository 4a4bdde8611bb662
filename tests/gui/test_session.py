import math

import numpy as np
import pytest

import hebbench
from boards import network
from hebbench.engine.feeds import Ghost, History, Recent, now
from hebbench.model.sections import Phase, Variant


def weights(session):
    session.settle()
    return session.frame.moment.read("synapse.weights")


def go(session, sample):
    session.seek(sample)
    session.settle()
    assert session.frame.sample == sample


def straight(board, samples):
    simulation = hebbench.Simulation(board)
    simulation.run(samples)
    return simulation


def run_until_paused(session, qtbot):
    session.run()
    session.settle()
    qtbot.waitUntil(lambda: not session.frame.running, timeout=20_000)
    session.settle()


def test_a_run_pauses_at_the_boards_sample(session, qtbot):
    board = network()
    board.pause_at = 30_000
    session.open(board)
    session.set_pace(math.inf)
    run_until_paused(session, qtbot)
    assert session.frame.sample == 30_000
    assert np.array_equal(weights(session), straight(board, 30_000)["synapse"].weights)


def test_a_probe_added_later_sees_the_past_and_changes_nothing(session):
    session.open(network())
    go(session, 50_000)
    with session.edit("Add") as board:
        board.add("scope", "Scope")
        board.connect("output", "scope")
    whole, recent = History("output"), Recent("output", 100)
    session.watch("test", [whole, recent, now("sample")])
    session.settle()
    go(session, 70_001)
    trace = straight(network(), 70_001).trace("output")
    envelope = session.answer(whole)
    starts = np.arange(0, len(trace), envelope.width)
    assert np.array_equal(envelope.high, np.maximum.reduceat(trace, starts))
    assert np.array_equal(envelope.low, np.minimum.reduceat(trace, starts))
    assert np.array_equal(envelope.last, trace[envelope.samples.astype(int)])
    assert np.allclose(envelope.mean[3], trace[starts[3] : starts[4]].mean())
    for sample in (70_001, 69_990, 69_995, 20, 0):
        go(session, sample)
        assert np.array_equal(session.answer(recent).values, trace[: sample + 1][-100:])
        assert session.answer(now("sample")) == sample


def test_undoing_a_deletion_brings_back_wires_and_weights(session):
    session.open(network())
    go(session, 2000)
    trained = weights(session)
    with session.edit("Delete") as board:
        board.remove("synapse")
    session.settle()
    assert session.frame.moment is None
    session.undo_stack.undo()
    assert session.board == network()
    assert np.array_equal(weights(session), trained)


def test_an_edit_in_the_past_branches_and_leaves_a_ghost(session):
    session.open(network())
    history = History("synapse.weights")
    session.watch("test", [history, Ghost(history)])
    go(session, 300)
    session.set("data.angle", 100)
    go(session, 600)
    old = session.answer(history).last
    go(session, 100)
    assert session.value("data.angle") == 45
    session.set("synapse.step_size", 0.05)
    go(session, 600)
    expected = straight(network(), 100)
    expected.set("synapse.step_size", 0.05)
    expected.run(500)
    assert session.board.get("data.angle") == 45
    assert np.array_equal(session.answer(history).last, expected.trace("synapse.weights")[:, 0])
    assert np.array_equal(session.answer(Ghost(history)).last, old)


def test_a_setting_that_a_phase_changed_can_be_set_back(session):
    board = network()
    board.phases = (Phase(10, set={"synapse.frozen": True}),)
    session.open(board)
    go(session, 20)
    assert session.value("synapse.frozen") is True
    session.set("synapse.frozen", False)
    before = weights(session)
    go(session, 30)
    assert not np.array_equal(weights(session), before)


def test_a_breakpoint_stops_flat_out_on_the_exact_sample(session, qtbot):
    board = network("HebbianSynapse", step_size=1e-5)
    session.open(board)
    session.set_pace(math.inf)
    session.set_breakpoints(["norm(synapse.weights) > 10"])
    run_until_paused(session, qtbot)
    norms = straight(board, session.frame.sample).trace("norm(synapse.weights)")
    assert norms[-1] > 10 >= norms[:-1].max()
    assert session.frame.stopped_by == "norm(synapse.weights) > 10"


def test_divergence_pauses_at_the_last_finite_weights(session, qtbot):
    session.open(network("HebbianSynapse"))
    session.set_pace(math.inf)
    run_until_paused(session, qtbot)
    assert session.frame.diverged.component == "synapse"
    assert session.frame.sample == session.frame.diverged.sample
    assert 1e300 < abs(weights(session)).max() < math.inf


@pytest.mark.parametrize("act", ["randomize", "type"])
def test_new_weights_mid_run_can_be_undone(session, act):
    session.open(network())
    go(session, 500)
    trained = weights(session)
    session.randomize() if act == "randomize" else session.set("synapse.weights", [[0.5, 0]])
    assert not np.array_equal(weights(session), trained)
    session.undo_stack.undo()
    assert np.array_equal(weights(session), trained)
    assert session.frame.sample == 500


def test_a_variant_starts_from_the_board_as_authored(session, tmp_path):
    board = network()
    board.variants = {"fast": Variant(set={"synapse.step_size": 0.1}, pause_at=7)}
    session.open(board)
    session.set("data.angle", 10, playful=True)
    session.choose_variant("fast")
    assert (session.value("synapse.step_size"), session.value("data.angle")) == (0.1, 45)
    session.snapshot().result().save(tmp_path / "a.breadboard")
    assert hebbench.load(tmp_path / "a.breadboard").in_variant("") == board


def test_a_half_built_board_keeps_its_trained_weights_when_saved(session, tmp_path):
    session.open(network())
    go(session, 2000)
    trained = weights(session)
    with session.edit("Unwire") as board:
        board.disconnect("data", "input")
    session.snapshot().result().save(tmp_path / "a.breadboard")
    session.open(hebbench.load(tmp_path / "a.breadboard"))
    with session.edit("Wire") as board:
        board.connect("data", "input")
    assert np.array_equal(weights(session), trained)


def delete_the_synapse(session):
    with session.edit("Delete") as board:
        board.remove("synapse")


def try_another_and_run_it(session):
    session.try_out("Another", session.board.updated({"synapse.step_size": 0.2}))
    go(session, 77)


def slide_in_the_past_and_run_on(session):
    for step_size in (0.02, 0.03, 0.04):
        session.set("synapse.step_size", step_size)
    go(session, 1200)


@pytest.mark.parametrize(
    "act", [delete_the_synapse, try_another_and_run_it, slide_in_the_past_and_run_on]
)
def test_undo_gives_back_the_whole_run_with_its_future_and_bookmarks(session, act):
    session.open(network())
    go(session, 800)
    session.randomize()
    go(session, 1500)
    session.call(lambda simulation: simulation.bookmark("Here"))
    end = weights(session)
    go(session, 1000)
    before = session.frame
    act(session)
    for move in ("undo", "redo", "undo"):
        getattr(session.undo_stack, move)()
    session.settle()
    for name in ("sample", "reached", "edits", "bookmarks", "has_ghost"):
        assert getattr(session.frame, name) == getattr(before, name)
    go(session, 1500)
    assert np.array_equal(weights(session), end)


def test_undo_gives_back_the_old_timeline_though_the_new_one_has_run(session):
    session.open(network())
    go(session, 700)
    trained = weights(session)
    with session.edit("Add") as board:
        board.connect("output", board.add("extra", "Axon"))
    go(session, 50)
    session.undo_stack.undo()
    assert np.array_equal(weights(session), trained)
    assert (session.frame.sample, session.frame.reached) == (700, 700)
    session.undo_stack.redo()
    session.settle()
    assert session.frame.sample == 50 and "extra" in session.frame.moment.board


def test_undoing_a_setting_keeps_what_was_learned_since(session):
    session.open(network())
    go(session, 100)
    session.set("synapse.step_size", 0.02)
    go(session, 900)
    learned = weights(session)
    session.undo_stack.undo()
    assert np.array_equal(weights(session), learned)
    assert (session.frame.sample, session.value("synapse.step_size")) == (900, 0.01)


@pytest.mark.parametrize("rows", ["", "5,1\n"], ids=["the same", "changed"])
def test_a_saved_run_waits_for_its_moved_data(session, tmp_path, rows):
    old, new, warnings = tmp_path / "old.csv", tmp_path / "new.csv", []
    old.write_text("a,b\n1,2\n-2,-3\n")
    saved = straight(network(source="FileSource", source_settings={"path": old}), 300)
    saved.save(tmp_path / "a.breadboard")
    new.write_text(old.read_text() + rows)
    old.unlink()
    session.warned.connect(warnings.append)
    session.open(hebbench.load(tmp_path / "a.breadboard"))
    session.open(session.snapshot().result())
    with session.edit("Locate") as board:
        board.set("data.path", new)
    assert np.array_equal(weights(session), saved["synapse"].weights)
    assert session.frame.sample == (0 if rows else 300)
    assert ["data file has changed" in warning for warning in warnings] == [True] * bool(rows)


def test_a_block_dropped_and_deleted_again_costs_the_run_nothing(session):
    session.open(network())
    go(session, 700)
    with session.edit("Add") as board:
        board.add("spare", "Axon")
    with session.edit("Delete") as board:
        board.remove("spare")
    session.step(100)
    assert np.array_equal(weights(session), straight(network(), 800)["synapse"].weights)


def test_a_smaller_step_after_a_divergence_starts_afresh(session, qtbot):
    session.open(network(step_size=5))
    run_until_paused(session, qtbot)
    session.set("synapse.step_size", 0.01)
    session.step(500)
    assert np.array_equal(weights(session), straight(network(), 500)["synapse"].weights)
    session.undo_stack.undo()
    assert abs(weights(session)).max() > 1e50
