import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import hebbench
from oja_boards import ROWS, oja_board, oja_by_numpy

FLOWERS = {"long": [1.0, 2.0, 3.0], "kind": ["b", "a", "b"], "wide": [4, 5, 6]}


def test_an_array_takes_the_place_of_a_source_and_is_saved_with_the_board(tmp_path):
    board, rows = oja_board("Digits", weights=[[0.3, -0.1]]), ROWS + 5
    board.set("data.normalize", "center")
    board.feed("data", rows)
    rows[:] = 0
    board.save(tmp_path / "fed.breadboard")
    simulation = hebbench.Simulation(hebbench.load(tmp_path / "fed.breadboard"))
    simulation.run(300)
    expected = oja_by_numpy([0.3, -0.1], 0.01, 300, ROWS - ROWS.mean(axis=0))[-1]
    np.testing.assert_allclose(simulation["oja"].weights[0], expected, atol=1e-12)


@pytest.mark.parametrize("by_name", [True, False])
def test_a_dataframe_keeps_its_names_and_its_classes_become_targets(by_name):
    board, frame = hebbench.Breadboard(), pd.DataFrame(FLOWERS)
    board.feed("d", frame, **{"desired_columns": "kind"} if by_name else {"desired": frame["kind"]})
    assert (board.get("d.names"), board.get("d.target_names")) == (("long", "wide"), ("a", "b"))
    assert board.get("d.patterns").tolist() == [[1, 4], [2, 5], [3, 6]]
    assert board.get("d.targets").tolist() == [[0, 1], [1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (np.array([[1, 2], [3, np.nan]]), 'row 2, column "column 2"'),
        (np.ma.masked_equal([[1, 2], [3, 4]], 3), 'row 2, column "column 1"'),
        (pd.DataFrame(FLOWERS | {"wide": [4, np.inf, 6]}), 'row 2, column "wide"'),
        (pd.DataFrame(FLOWERS | {"wide": [4, 5, "six"]}), 'row 3, column "wide": "six"'),
        (pd.DataFrame({"a": pd.array([1, None], "Int64"), "b": [1, 2]}), 'row 2, column "a"'),
        (pd.DataFrame({"a": [1, 2], "b": [None, None]}), 'row 1, column "b"'),
        ([[1, 2], [3]], "same count"),
        (np.zeros((0, 2)), "empty"),
        (np.ones((2, 2), dtype=complex), "not real numbers"),
        ("table.csv", "FileSource"),
    ],
)
def test_bad_cells_are_refused_by_row_and_column(data, expected):
    board = oja_board()
    with pytest.raises(hebbench.BoardError, match=expected):
        board.feed("data", data)
    assert board == oja_board()


def test_bad_rows_can_be_skipped_along_with_their_targets():
    board, rows = hebbench.Breadboard(), np.array([[1, 2], [np.inf, 4], [5, 6]])
    board.feed("d", rows, [7, 8, 9], missing="skip")
    assert board.get("d.targets").tolist() == [[7], [9]] and rows[1, 0] == np.inf


def test_a_blank_row_keeps_its_place():
    board = hebbench.Breadboard()
    board.feed("d", [["1"], [""], ["3"]], ["a", "b", "c"], missing="skip")
    assert board.get("d.target_names") == ("a", "c")


@pytest.mark.parametrize(
    "misuse", [lambda b: b.add("a", int), lambda b: b.connect(1, 2), lambda b: b.remove(0)]
)
def test_an_argument_of_the_wrong_type_is_a_board_error(misuse):
    with pytest.raises(hebbench.BoardError):
        misuse(oja_board())


def test_a_notebook_gets_the_diagram_and_neither_it_nor_a_sweep_loads_qt():
    code = (
        "import sys, hebbench\n"
        "board = hebbench.example('6.5')\n"
        "hebbench.sweep(board, samples=5)\n"
        "sys.stdout.buffer.write(board._repr_svg_().encode())\n"
        "assert not any(name.startswith(('PySide6', 'pyqtgraph')) for name in sys.modules)"
    )
    drawing = ElementTree.fromstring(subprocess.check_output([sys.executable, "-c", code]))
    assert drawing.tag.endswith("svg") and "oja" in "".join(drawing.itertext()).lower()
    assert "Gaussian cloud" in "".join(drawing.itertext())  # with no fonts it is cut short
