"""Whatever the parsers are given, only BoardError comes out. HEBBENCH_FUZZ multiplies the work."""

import contextlib
import copy
import os
import random
import tomllib
from pathlib import Path

import pytest

import hebbench
from boards import network
from hebbench.experiments.claims import validate
from hebbench.model.reading import board_from_text
from hebbench.model.wires import parse_wire
from hebbench.model.writing import board_to_text, to_toml
from hebbench_components.core.expressions import HELP
from hebbench_components.core.rules import TERMS

pytestmark = pytest.mark.filterwarnings("ignore::hebbench.engine.simulation.Restarted")

ROUNDS = int(os.environ.get("HEBBENCH_FUZZ", "1"))
FIXTURE = Path(__file__).with_name("format_1") / "every feature.breadboard"
ODD_VALUES = [
    *(0, -1, 1, 3, 10**9, 2**63 - 1, 0.5, -1e308, 1e-320, float("nan"), float("inf"), True, False),
    *("", " ", "x", "a.b", "oja", "oja.weights", "oja.nothing", "->", "\x00", "é" * 3000, "1/0"),
    *([], [[]], [1], [1, "a"], [[1, 2], [3]], [[[1]]], ["a"], [{}], [{"a": 1}], [float("nan")] * 2),
    *({}, {"a": 1}, {"oja.weights": "x"}, {"shape": [2], "float64_zlib_base64": 7}),
]
SIGNS = [*"+-*/@%^~()[],:.<>=!'\"\\{}#_;", "**", "==", "<=", " and ", " or ", " not ", " if "]
ATOMS = ["0", "1", "2", "-1", "1e308", "1e999", "9", "0.5", "1j", "pi", "true", "None", "η", "\0"]


def refusing():
    return contextlib.suppress(hebbench.BoardError, hebbench.Diverged)


def places(value):
    for key in list(value) if isinstance(value, dict) else range(min(len(value), 4)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def exercise(text):
    with refusing():
        board = board_from_text(text)
        board.folder = FIXTURE.parent
        board.analysis()
        assert board_to_text(board_from_text(board_to_text(board))) == board_to_text(board)
        with refusing():
            board.in_variant("")
        hebbench.Simulation(board).run(3)
        validate(board)


def test_boards_with_odd_values():
    rng, original = random.Random(1), tomllib.loads(FIXTURE.read_text(encoding="utf-8"))
    for _ in range(60 * ROUNDS):
        document = copy.deepcopy(original)
        holder, key = rng.choice(list(places(document)))
        if rng.random() < 0.15:
            del holder[key]
        else:
            holder[key] = rng.choice(ODD_VALUES)
        exercise(to_toml(document))


def test_boards_with_damaged_text():
    rng, text = random.Random(2), FIXTURE.read_text(encoding="utf-8")
    for _ in range(60 * ROUNDS):
        start = rng.randrange(len(text))
        exercise(text[:start] + rng.choice(["", *SIGNS]) + text[start + rng.choice([0, 1, 30]) :])


def test_wires():
    rng, components = random.Random(3), network().components
    words = [*components, "weights", "desired", "step_size", ".", "->", " -> ", " ", "é", "\n"]
    for _ in range(3000 * ROUNDS):
        with refusing():
            wire = parse_wire("".join(rng.choices(words, k=rng.randint(0, 7))), components)
            assert {wire.source, wire.target} <= components.keys()


def phrase(rng, names, depth=3):
    """Mostly well formed, so that it gets past the syntax."""

    def part():
        return phrase(rng, names, depth - 1)

    match rng.randrange(8) if depth else 0:
        case 0 | 1:
            return rng.choice(names if rng.random() < 0.65 else ATOMS)
        case 2 | 3:
            sign = rng.choice(["+", "-", "*", "/", "**", "@", "%", "<", "and"])
            return f"({part()} {sign} {part()})"
        case 4 | 5:
            return (
                f"{rng.choice(list(HELP))}({', '.join(part() for _ in range(rng.randint(1, 3)))})"
            )
        case 6:
            return rng.choice([f"{part()}[{part()}]", f"[{part()}, {part()}]", f"{part()}[:, 1:]"])
    return part() + rng.choice(SIGNS) + part()


def test_expressions():
    rng, simulation = random.Random(4), hebbench.Simulation(network("SangerSynapse", outputs=2))
    simulation.run(5)
    names = ["synapse", "synapse.weights", "synapse.weights.T", "input", "output", "sample", "data"]
    worked = 0
    for _ in range(1500 * ROUNDS):
        with refusing():
            assert len(simulation.trace(phrase(rng, names), 2, 5)) == 3
            worked += 1
    assert worked > 300 * ROUNDS


def test_formulas():
    rng, board, accepted = random.Random(5), network("FormulaSynapse"), 0
    for _ in range(1500 * ROUNDS):
        with refusing():
            changed = board.updated({"synapse.rule": phrase(rng, list(TERMS))})
            assert changed["synapse"].typeset(changed.analysis().sites.get("synapse"))
            accepted += 1
    assert accepted > 200 * ROUNDS
