from pathlib import Path

import numpy as np
import pytest

import hebbench
from boards import network
from hebbench.experiments.runaway import find_runaway
from hebbench.experiments.worked import worked_row
from oja_boards import oja_board, oja_by_numpy


def diverge(sim):
    with pytest.raises(hebbench.Diverged) as caught:
        sim.run(10**6)
    return find_runaway(sim, caught.value)


@pytest.mark.parametrize(("rule", "step"), [("OjaSynapse", 0.6), ("HebbianSynapse", 0.01)])
def test_it_is_the_first_sample_from_which_the_length_stays_high(rule, step):
    sim = hebbench.Simulation(oja_board(rule=rule, step_size=step, weights=[[0.3, -0.1]]))
    found = diverge(sim)
    assert sim.sample == sim.reached > found.sample
    lengths = sim.trace("norm(oja.weights)")
    assert lengths[found.sample - 1] <= found.level < lengths[found.sample :].min()
    usual = max(1, np.median(lengths[: found.sample]))
    assert found.level == pytest.approx(1.5 * usual, rel=0.03)


def test_it_names_the_weight_that_jumped_as_numpy_does():
    found = diverge(hebbench.Simulation(oja_board(step_size=0.6, weights=[[0.3, -0.1]])))
    path = oja_by_numpy([0.3, -0.1], 0.6, found.sample)
    assert found.weight == (0, np.abs(path[-1] - path[-2]).argmax())


def test_weights_that_were_always_large_are_judged_by_their_own_size():
    data = {"patterns": [[1.0]], "targets": [[500.0]]}
    board = network("FullSynapse", 1, "Patterns", data, step_size=0.5)
    board.add("cost", "L2Criterion")
    board.connect("output -> cost")
    board.connect("data.desired -> cost.desired")
    sim = hebbench.Simulation(board)
    sim.run(20_000)
    sim.update({"synapse.step_size": 3, "synapse.weights": [[501]]})
    found = diverge(sim)
    # The error doubles and changes sign at each step: 500 - 512 is the last within 750.
    assert (found.level, found.sample) == (750, 20_010)


def test_a_formula_that_breaks_without_growing_is_told_apart():
    board = network("FormulaSynapse", weights=[[0.5, 0.5]], step_size=0.2)
    board.set("synapse.rule", "-eta + 0 * sqrt(w)")
    found = diverge(hebbench.Simulation(board))
    assert (found.sample, found.level) == (3, None)


def test_the_guides_case_has_the_figures_that_it_quotes(capsys):
    guide = (Path(__file__).parents[2] / "docs" / "debugging.md").read_text(encoding="utf-8")
    names = {}
    exec(guide.split("```python")[1].split("```")[0], names)
    sim = names["sim"]
    push, pull = (term.values[1] for term in worked_row(sim, "oja").terms)
    edge = float(capsys.readouterr().out.split()[-1].rstrip("."))
    for words in (
        f"overflow after sample {sim.reached}",
        f"goes back to sample {sim.sample}",
        f"by {push:+.3f}",
        f"only {-pull:.3f}",
        f"above about {edge:.1f}",
    ):
        assert words in guide
