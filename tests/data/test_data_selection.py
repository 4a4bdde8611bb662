import numpy as np
import pytest

from hebbench.data import Dataset, advise, parse_cells, read_table, select, unfit_columns
from hebbench_components.core.errors import BoardError
from hebbench_resources import digits, sample_path

GAPPY = "Height,mass,kind\n1,10,b\n2,,a\n3,30,b\n"


def test_names_forgive_case_and_space_and_suggest_a_near_match():
    table = parse_cells(GAPPY)
    assert select(table, [" height "]).inputs.tolist() == [[1], [2], [3]]
    with pytest.raises(BoardError, match='Did you mean "Height"'):
        select(table, ["hieght"])
    with pytest.raises(BoardError, match=r'"kind".*Only numbers can be inputs'):
        select(table, ["kind"])
    twins = parse_cells("ab,AB\n1,2\n")
    assert select(twins, ["AB"]).inputs.tolist() == [[2]]
    with pytest.raises(BoardError, match='could be "ab" or "AB"'):
        select(twins, ["Ab"])


def test_gaps_are_skipped_or_filled_only_on_request():
    table = parse_cells(GAPPY)
    assert select(table, missing="mean").inputs.tolist() == [[1, 10], [2, 20], [3, 30]]
    skipped = select(table, desired_columns=["kind", "mass"], missing="skip")
    assert skipped.inputs.tolist() == [[1], [3]]
    assert skipped.desired.tolist() == [[1, 10], [1, 30]]
    assert skipped.desired_names == ("kind: b", "mass")
    for missing in ("refuse", "zero"):
        with pytest.raises(BoardError, match='"skip"'):
            select(table, missing=missing)


@pytest.mark.parametrize("missing", ["skip", "mean"])
def test_a_column_with_no_numbers_cannot_be_mended(missing):
    with pytest.raises(BoardError, match='line 2, column "y"'):
        select(parse_cells("x,y\n1,NA\n2,NA\n"), missing=missing)


def test_a_class_is_never_made_up():
    table = parse_cells("x,kind\n1,a\n2,\n3,b\n")
    with pytest.raises(BoardError, match='line 3, column "kind": the class is missing'):
        select(table, desired_columns=["kind"], missing="mean")


def test_text_becomes_sorted_one_hot_classes():
    data = select(read_table(sample_path("iris")), desired_columns=["species"])
    assert data.desired_names == ("setosa", "versicolor", "virginica")
    np.testing.assert_array_equal(data.desired, np.repeat(np.eye(3), 50, axis=0))
    assert data.inputs.shape == (150, 4) and data.inputs.flags.c_contiguous


def test_true_and_false_are_played_where_they_are_named():
    table = parse_cells("x,ok\n1.5,TRUE\n2.5,false\n3.5,\n")
    assert select(table).input_names == ("x",)
    assert select(table, ["x", "ok"], missing="skip").inputs.tolist() == [[1.5, 1], [2.5, 0]]
    classes = select(table, desired_columns=["ok"], missing="skip")
    assert (classes.desired_names, classes.desired.tolist()) == (
        ("TRUE", "false"),
        [[1, 0], [0, 1]],
    )
    with pytest.raises(BoardError, match='line 4, column "ok": the cell is empty'):
        select(table, ["ok"])
    with pytest.raises(BoardError, match="name them in columns"):
        select(parse_cells("a,b\nTRUE,FALSE\n"))
    with pytest.raises(BoardError, match="Only numbers can be inputs"):
        select(parse_cells("x,ok\n1.5,TRUE\n2.5,maybe\n"), ["ok"])


def test_advice():
    wine = advise(select(read_table(sample_path("wine"))))
    assert wine.normalize == "standardize" and '"proline"' in wine.reason
    iris = select(read_table(sample_path("iris"))).inputs
    for scale in (1, 1e300, 1e-300):
        assert advise(Dataset(iris * scale)).normalize == "center"
    assert advise(Dataset(iris - iris.mean(axis=0))).normalize == "none"
    assert advise(Dataset(digits()[0] * 1.0, image_shape=(8, 8))).normalize == "center"
    assert advise(Dataset(np.full((5, 2), 0.1))).normalize == "none"


def test_row_numbers_and_ids_are_spotted():
    table = parse_cells("n,subject_id,age,acid\n1,907,20,3\n2,311,21,9\n3,552,22,4\n")
    assert tuple(unfit_columns(table)) == ("n", "subject_id")
    assert unfit_columns(read_table(sample_path("wine"))) == {}
