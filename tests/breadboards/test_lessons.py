"""What holds for every shipped lesson. `hebbench check --all` shows that their claims pass."""

import functools
import itertools
import re
from pathlib import Path

import numpy as np
import pytest

import hebbench
import hebbench_breadboards
from hebbench.experiments.claims import Judge, check, due, validate
from hebbench_components import component_types
from hebbench_components.probes.base import Shown, ShownList, named
from hebbench_components.synapses.base import Synapse

PATHS = hebbench_breadboards.paths()
every_lesson = pytest.mark.parametrize("id", PATHS)
loaded = functools.cache(hebbench.example)


def lesson(id):
    return loaded(id).copy()


def with_variants(board):
    return [board.in_variant(name) for name in ("", *board.variants)]


def learners(board):
    """The synapses that learn at some time, in some variant."""
    thawed = {
        key
        for form in with_variants(board)
        for key, part in form.components.items()
        if isinstance(part, Synapse) and "step_size" in part.parameters
        if not part.frozen or any(p.set.get(f"{key}.frozen") is False for p in form.phases)
    }
    return sorted(thawed)


def some_claim_fails(board):
    judge = Judge(board)
    cheapest_first = sorted(board.claims, key=lambda claim: sum(due(board, claim).values()))
    return any(not judge.verdict(claim).passed for claim in cheapest_first)


def with_rules(board, kinds):
    """The board with these synapses' types swapped, keeping what the new types have room for."""
    for key, kind in kinds.items():
        new = component_types()[kind]
        kept = {name: v for name, v in board[key].settings.items() if name in new.declared}
        board.components[key] = new(**kept)
        ports = {port.name for port in new.inputs}
        board.wires = [w for w in board.wires if w.target != key or w.target_port in ports]
    board.drop_dangling_changes()
    return board


def test_the_chapter_comes_first_and_in_order():
    assert list(PATHS)[:19] == [f"6.{number}" for number in range(1, 20)]


@every_lesson
def test_it_is_a_whole_lesson(id):
    board = lesson(id)
    words = board.lesson
    assert words.id == id
    assert all([board.title, words.summary, words.keywords, words.steps])
    assert words.section or not id.startswith("6.")
    assert "$$" in words.text
    assert board.claims
    assert board.probes
    assert board.positions.keys() == board.components.keys()
    assert len(set(board.positions.values())) == len(board.positions)
    assert not board.analysis().problems


@every_lesson
def test_its_steps_measures_and_claims_name_only_what_exists(id):
    validate(lesson(id))


@every_lesson
def test_every_variant_has_a_label_and_a_button(id):
    board = lesson(id)
    # A presentation shows the buttons without their steps' words, in a narrow column.
    assert all(7 <= len(variant.label) <= 31 for variant in board.variants.values())
    assert {name for step in board.lesson.steps for name in step.variants} == set(board.variants)


@every_lesson
def test_it_unfolds_in_5_to_20_seconds(id):
    for board in with_variants(lesson(id)):
        starts = sorted(at for at in board.paces if at < board.pause_at)
        stretches = itertools.pairwise([*starts, board.pause_at])
        seconds = sum((end - start) / board.paces[start] for start, end in stretches)
        assert 5 <= seconds <= 20, board.trying.variant


@every_lesson
def test_every_variant_runs_and_its_probes_can_be_worked_out(id):
    for board in with_variants(lesson(id)):
        sim = hebbench.Simulation(board)
        sim.run(1)
        for text in shown_by_probes(board):
            assert sim.trace(text, 1, 2).size, text


def shown_by_probes(board):
    for probe in board.probes.values():
        for name, parameter in probe.parameters.items():
            if isinstance(parameter, Shown | ShownList):
                value = probe.value(name)
                texts = [value] if isinstance(value, str) else value
                yield from (named(text).expression for text in texts if text)


@every_lesson
def test_the_file_is_as_the_app_saves_it(id, tmp_path):
    lesson(id).save(tmp_path / "again.breadboard")
    saved = (tmp_path / "again.breadboard").read_text(encoding="utf-8")
    assert saved == PATHS[id].read_text(encoding="utf-8")


@every_lesson
def test_a_claim_fails_with_learning_switched_off(id):
    board = lesson(id)
    if not (keys := learners(board)):
        pytest.skip("nothing learns")
    board.update({f"{key}.step_size": 0.0 for key in keys})
    assert some_claim_fails(board)


@every_lesson
def test_a_claim_fails_with_a_wrong_rule(id):
    board = lesson(id)
    if not (keys := learners(board)):
        pytest.skip("nothing learns")
    is_hebb = {key: board[key].type_name == "HebbianSynapse" for key in keys}
    kinds = {key: "OjaSynapse" if hebb else "HebbianSynapse" for key, hebb in is_hebb.items()}
    assert some_claim_fails(with_rules(board, kinds))


def test_6_6_tells_sangers_axes_from_ojas_subspace():
    axes, orthonormal, error, *_ = check(with_rules(lesson("6.6"), {"sanger": "OjaSynapse"}))
    assert (axes.passed, orthonormal.passed, error.passed) == (False, True, True)


def test_6_14_tells_lms_from_forced_hebb():
    board = with_rules(lesson("6.14"), {"memory": "HebbianSynapse"})
    board.connect("data.desired -> memory.desired")
    assert not check(board)[0].passed


def test_6_3_fails_with_a_wrong_code():
    board = lesson("6.3")
    board.set("codes.weights", np.roll(board.get("codes.weights"), 1, axis=0))
    assert some_claim_fails(board)


def test_6_7_compares_655_weights_with_650():
    sim = hebbench.Simulation(lesson("6.7"))

    def count(*names):
        return sum(sim.trace(name, 0, 1).size for name in names)

    layers = ("sanger.weights", "first.weights", "hidden.biases", "second.weights", "guess.biases")
    assert count(*layers) == 655
    assert count("direct.weights", "rival.biases") == 650


@pytest.mark.parametrize(("variant", "factor"), [("batch_inside", 1.9), ("batch_outside", 2.1)])
@pytest.mark.parametrize("seed", [1, 7])
def test_6_9s_batch_steps_are_what_their_buttons_say(variant, factor, seed):
    board = lesson("6.9").in_variant(variant)
    board.seed = seed
    rows = hebbench.Simulation(board).trace("input", 1, 2001)
    largest = np.linalg.eigvalsh(rows.T @ rows / len(rows))[-1]
    assert board.get("hebb.step_size") * largest == pytest.approx(-factor, abs=1e-4)


def test_6_10_ends_on_the_six_correlations():
    board = lesson("6.10")
    sim = hebbench.Simulation(board)
    sim.run(board.pause_at)
    expected = [[0.5, 0, 0.5], [0, 0.25, 0.25]]
    np.testing.assert_allclose(sim["hebb"].weights, expected, rtol=1e-15, atol=0)


def test_the_guides_examples_make_one_working_lesson(tmp_path):
    guide = Path(__file__).parents[2] / "docs" / "writing-lessons.md"
    blocks = re.findall(r"```toml\n(.*?)```", guide.read_text(encoding="utf-8"), re.DOTALL)
    (tmp_path / "mine.breadboard").write_text("\n".join(blocks), encoding="utf-8")
    board = hebbench.load(tmp_path / "mine.breadboard")
    assert [verdict.passed for verdict in check(board)] == [True] * 4
    assert some_claim_fails(board.updated({"oja.step_size": 0}))
