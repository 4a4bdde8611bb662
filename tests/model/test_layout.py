import itertools

from hypothesis import given
from hypothesis import strategies as st

import hebbench
from boards import network
from hebbench.model import layout
from hebbench.model.wires import Wire


def overlaps(board, placed):
    def cover(a, b):
        sizes = zip(layout.size_of(board, a), layout.size_of(board, b), strict=True)
        return all(
            abs(placed[a][axis] - placed[b][axis]) < sum(pair) / 2
            for axis, pair in enumerate(sizes)
        )

    return [pair for pair in itertools.combinations(placed, 2) if cover(*pair)]


def test_the_main_path_is_one_row_with_the_rest_below():
    board = network()
    board.add("schedule", "Scheduler")
    board.add("hinton", "Hinton")
    board.connect("schedule -> synapse.step_size")
    board.connect("synapse.weights -> hinton")
    placed = layout.tidy(board)
    main = [placed[key] for key in ("data", "input", "synapse", "output")]
    assert main == [(0, 0), (170, 0), (340, 0), (510, 0)]
    assert placed["schedule"] == (170, 130)
    assert placed["hinton"][0] == 340
    assert placed["hinton"][1] > 0


def test_a_probe_with_no_wire_stands_under_the_network():
    board = network()
    board.add("scope", "Scope", expression="norm(synapse.weights)")
    assert layout.tidy(board)["scope"] == (510, 110)


def test_a_loop_is_cut_at_its_delay():
    board = network(outputs=2)
    board.add("delay", "Delay")
    board.connect("output -> delay -> input")
    placed = layout.tidy(board)
    assert placed["data"][0] < placed["input"][0] < placed["synapse"][0] < placed["output"][0]
    assert not overlaps(board, placed)


def test_given_positions_stay_and_the_others_go_near_their_neighbours():
    board = network()
    board.positions = {"data": (1000, 500), "input": (1170, 500)}
    assert layout.positions(board) == board.positions | {
        "synapse": (1340, 500),
        "output": (1510, 500),
    }


def test_an_empty_board_has_no_positions():
    assert layout.tidy(hebbench.Breadboard()) == {}


@given(
    st.lists(st.sampled_from(["Axon", "Delay", "Scope"]), min_size=1, max_size=14),
    st.lists(st.tuples(st.integers(0, 13), st.integers(0, 13)), max_size=20),
)
def test_no_blocks_overlap_whatever_the_wiring(types, pairs):
    board = hebbench.Breadboard()
    keys = [board.add(f"block{n}", name) for n, name in enumerate(types)]
    board.wires = [
        Wire(keys[a], "output", keys[b], "input")
        for a, b in dict.fromkeys(pairs)
        if max(a, b) < len(keys) and types[a] != "Scope"
    ]
    for board.positions in ({}, {"block0": (35, 20)}):
        placed = layout.positions(board)
        assert placed.keys() == board.components.keys()
        assert not overlaps(board, placed)
