"""Inputs that once gave a wrong answer, a hang or a file that would not open."""

import importlib
import math
import sys

import numpy as np
import pytest

import hebbench
from boards import network
from hebbench import BoardError, Simulation
from hebbench.cli import values
from hebbench.engine import kernel_cache, observing, saved_runs
from hebbench.model import arrays
from hebbench.model.sections import Phase


@pytest.mark.parametrize(
    ("method", "arguments"),
    [("bookmark", [5]), ("theory", [5]), ("set", [5, 1]), ("randomize", [["synapse"]])],
)
def test_a_name_must_be_text(method, arguments):
    with pytest.raises(BoardError, match="is text, such as"):
        getattr(Simulation(network()), method)(*arguments)


def test_a_probes_new_setting_reads_back():
    simulation = Simulation(hebbench.example("6.5"))
    simulation.set("plane.trail", False)
    assert simulation["plane"].trail is False


def test_weights_of_zero_lie_along_no_subspace():
    simulation = Simulation(network(start="zero"))
    assert math.isnan(simulation.value("span_angle(synapse.weights, [[1, 0]])"))


def test_a_sparse_run_too_large_to_save_in_full_opens_again(tmp_path, monkeypatch):
    for module in (saved_runs, arrays):
        monkeypatch.setattr(module, "MAX_ARRAY", 500)
    board = network("ArbitrarySynapse", 30, "RandomPatterns", {"size": 30}, frozen=True)
    simulation = Simulation(board)
    simulation.run(3)
    simulation.randomize("synapse")
    simulation.save(tmp_path / "run.breadboard")
    saved = hebbench.load(tmp_path / "run.breadboard")
    np.testing.assert_array_equal(
        Simulation(saved)["synapse"].weights, simulation["synapse"].weights
    )


def test_a_sparse_synapse_that_would_take_hours_to_wire_is_refused():
    board = network("ArbitrarySynapse", 10**5, "RandomPatterns", {"size": 10**5}, frozen=True)
    with pytest.raises(BoardError, match="inputs times its outputs"):
        Simulation(board)


def test_theory_says_when_it_saw_only_part_of_an_epoch(monkeypatch):
    monkeypatch.setattr(observing, "_LONGEST_MADE_UP", 100)
    theory = Simulation(network(source_settings={"points": 10**9})).theory("data")
    assert not theory.exact
    assert "first 100 samples" in theory.caveat
    table = Simulation(network(source="RandomPatterns", source_settings={"count": 300}))
    assert table.theory("data").exact


def test_a_rule_takes_a_keyboards_mu_and_says_why_not_lambda():
    board = network("FormulaSynapse", weights=[[1, 2]])
    decay = {"synapse.rule": "-\u00b5 * w", "synapse.constants": {"\u00b5": 0.5}}
    simulation = Simulation(board.updated(decay))
    simulation.run(1)
    assert simulation["synapse"].weights.tolist() == [[0.5, 1]]
    with pytest.raises(BoardError, match="position 2: 'lambda' is a reserved word"):
        board.set("synapse.rule", "-lambda * w")


def test_a_kernel_edited_after_its_import_is_not_cached_as_the_new_one(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_cache, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    source = tmp_path / "edited_kernel.py"
    source.write_text("def forward(y):\n    y[0] = 1.0\n")
    module = importlib.import_module("edited_kernel")
    source.write_text("def forward(y):\n    y[0] = 2.0\n")
    stale = kernel_cache.compiled(module.forward, ("float64/1",))
    fresh = kernel_cache.compiled(importlib.reload(module).forward, ("float64/1",))
    assert stale.name != fresh.name


def test_true_is_refused_in_typed_weights_but_not_where_a_save_could_have_put_it(tmp_path):
    board, path = network(weights=[[0.25, 0.5]]), tmp_path / "typed.breadboard"
    board.phases = (Phase(1, set={"synapse.weights": [[True, 0]]}),)
    board.save(path)
    simulation = Simulation(hebbench.load(path))
    simulation.run(1)
    assert simulation["synapse"].weights.tolist() == [[1, 0]]
    path.write_text(path.read_text().replace("0.25", "true"))
    with pytest.raises(BoardError, match=r"synapse\.weights: true and false cannot"):
        hebbench.load(path)
    path.write_text(path.read_text().replace("0.5]", "false]"))
    assert hebbench.load(path).get("synapse.weights").tolist() == [[1, 0]]
    for read in (values.settings, values.variations):
        with pytest.raises(BoardError, match="true and false cannot"):
            read(board, ["synapse.weights=[[true, 0]]"])
