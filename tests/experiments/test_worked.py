import ast

import numpy as np
import pytest

import hebbench
from boards import network
from hebbench.experiments.formulas import plain
from hebbench.experiments.worked import learned_name, worked_row, worked_weight
from hebbench_components import component_types
from hebbench_components.synapses.base import Synapse

RANDOM = np.random.default_rng(0)
DATA = {"patterns": RANDOM.normal(size=(7, 3)), "targets": RANDOM.normal(size=(7, 3))}
RULES = [
    name
    for name, kind in component_types().items()
    if issubclass(kind, Synapse) and name != "FixedSynapse"
]


def layer(rule, outputs=3, **settings):
    settings = {"step_size": 0.05, "start": "random", "spread": 0.5} | settings
    board = network(rule, outputs, "Patterns", DATA, **settings)
    if board["synapse"].needs_errors:
        board.add("cost", "L2Criterion")
        board.connect("output -> cost")
        board.connect("data.desired -> cost.desired")
    return board


def assert_adds_up(board, key="synapse", samples=8):
    """Returns every term that ever moved a weight."""
    sim, seen = hebbench.Simulation(board), set()
    name = learned_name(sim.now, key)
    for _ in range(samples):
        before = sim.value(name)
        sim.run(1)
        for row, change in enumerate(sim.value(name) - before):
            update = worked_row(sim, key, row)
            total = sum(term.values for term in update.terms)
            np.testing.assert_allclose(total, change, atol=1e-14)
            assert np.array_equal(update.before, before[row])
            assert np.array_equal(update.after, sim.value(name)[row])
            seen |= {term.text for term in update.terms if term.values.any()}
    assert seen
    return seen


@pytest.mark.parametrize("rule", RULES)
def test_the_terms_add_up_to_the_engines_change(rule):
    assert_adds_up(layer(rule, **{"connections": 2} if rule == "ArbitrarySynapse" else {}))


@pytest.mark.parametrize(
    ("rule", "settings", "stages"),
    [
        ("OjaSynapse", {"batch": 3}, {"batch"}),
        ("FullSynapse", {"momentum": 0.7}, {"momentum"}),
        ("HebbianSynapse", {"limit": 0.3}, {"clip"}),
        ("LateralSynapse", {"batch": 2, "forgetting": True}, {"batch", "−η y² w"}),
        ("ArbitrarySynapse", {"connections": 2, "batch": 2, "momentum": 0.5}, {"momentum"}),
        (
            "NormalizedHebbSynapse",
            {"batch": 2, "momentum": 0.5, "limit": 0.6},
            {"batch", "momentum", "normalise", "clip"},
        ),
    ],
)
def test_each_shared_stage_is_a_term(rule, settings, stages):
    assert stages <= assert_adds_up(layer(rule, **settings))


def test_a_typed_rule_with_averages_constants_and_functions():
    rule = "eta * ((x - x_mean) * (y - y_mean) - k * w * y2_mean + tanh(d - y) / (1 + x**2))"
    board = layer("FormulaSynapse", constants={"k": 0.3}, averaging=3)
    board.set("synapse.rule", rule)
    board.connect("data.desired -> synapse.desired")
    assert len(assert_adds_up(board)) == 6


def test_forced_hebb_under_a_schedule():
    board = layer("HebbianSynapse")
    board.add("anneal", "Scheduler", length=5)
    board.connect("anneal -> synapse.step_size")
    board.connect("data.desired -> synapse.desired")
    assert assert_adds_up(board) == {"η d x"}


def test_apex_learns_from_the_output_after_inhibition():
    board = layer("ApexSynapse")
    board.add("lateral", "LateralSynapse", start="random", forgetting=True)
    board.connect("output -> lateral -> synapse.feedback")
    assert_adds_up(board)
    assert_adds_up(board, "lateral")


@pytest.mark.parametrize("key", ["synapse", "hidden", "second"])
def test_backpropagation_with_biases(key):
    board = network("FullSynapse", 3, "Patterns", DATA, step_size=0.1, momentum=0.5)
    board.add("hidden", "TanhAxon", size=2, bias=True)
    board.add("second", "FullSynapse", step_size=0.1)
    board.add("cost", "L2Criterion")
    board.disconnect("synapse -> output")
    board.connect("synapse -> hidden -> second -> output -> cost")
    board.connect("data.desired -> cost.desired")
    assert_adds_up(board, key)


def test_a_tied_synapse_adds_a_term_to_its_owner():
    board = network("FullSynapse", 2, "Patterns", DATA, step_size=0.1)
    board.add("back", "TransposeSynapse", frozen=False, step_size=0.03)
    board.add("cost", "L2Criterion")
    for wire in ("output -> back -> cost", "synapse.weights -> back.weights"):
        board.connect(wire)
    board.connect("input -> cost.desired")
    assert assert_adds_up(board) == {"η δ x", "tied: back"}
    sim = hebbench.Simulation(board)
    sim.run(2)
    update, column = worked_weight(sim, "back", 2, 1)
    assert (update.key, update.after[column]) == ("synapse", sim["back"].weights[2, 1])


def by_hand(**settings):
    data = {"patterns": [[2, -1]]}
    board = network("OjaSynapse", 1, "Patterns", data, weights=[[1, 0.5]], **settings)
    return hebbench.Simulation(board)


def test_ojas_two_terms_by_hand():
    sim = by_hand(step_size=0.1)
    sim.run(1)
    update = worked_row(sim, "synapse")
    push, pull = update.terms
    assert (push.text, push.words) == ("η y x", "Hebb's push along x")
    assert (pull.text, pull.words) == ("−η y² w", "pull back along w")
    np.testing.assert_allclose([push.values, pull.values], [[0.3, -0.15], [-0.225, -0.1125]])
    assert (push.numbers(1), pull.numbers(1)) == ("0.1 · 1.5 · (−1)", "−0.1 · 1.5² · 0.5")
    assert update.with_plain_numbers(0) == "0.1 · 1.5 · (2 − 1.5 · 1)"
    assert update.with_numbers(0) == r"0.1 \cdot 1.5 \cdot \left(2 - 1.5 \cdot 1\right)"
    assert update.rule_change(0) == pytest.approx(0.075)


def test_an_edit_at_the_sample_is_not_taken_for_learning():
    sim = by_hand(step_size=0.1)
    sim.run(1)
    sim.update({"synapse.weights": [[5, 5]], "synapse.step_size": 1})
    update = worked_row(sim, "synapse")
    assert update.replaced
    np.testing.assert_allclose(update.after, [1.075, 0.2375])


def test_it_says_why_there_is_nothing_to_show():
    sim = by_hand()
    with pytest.raises(hebbench.BoardError, match="sample 0"):
        worked_row(sim, "synapse")
    sim.run(1)
    with pytest.raises(hebbench.BoardError, match="no output 2"):
        worked_row(sim, "synapse", 1)
    with pytest.raises(hebbench.BoardError, match="no input 3"):
        worked_weight(sim, "synapse", 0, 2)
    sim.set("synapse.frozen", True)
    sim.run(1)
    with pytest.raises(hebbench.BoardError, match="frozen"):
        worked_row(sim, "synapse")


def test_plain_text_keeps_functions_and_numbers_apart_from_names():
    tree = ast.parse("1e-05 * tanh(e) ** 2 - e ** 2.5", mode="eval").body
    assert plain(tree, lambda name: "−3", " · ") == "1e−05 · tanh(−3)² − (−3)^2.5"
    assert plain(ast.parse("y ** 2", mode="eval").body, lambda name: "6e73") == "(6e73)²"
