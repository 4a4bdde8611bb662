import numpy as np
import pytest

from hebbench.data import read_table, table_text, write_table
from hebbench_components.core.errors import BoardError


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
def test_numbers_and_names_come_back_exactly(tmp_path, name):
    values = np.random.default_rng(0).normal(size=(20, 3)) * [1, 1e-300, 1e300]
    header = ("η", 'say "a,b"', "<b>x</b>")
    write_table(tmp_path / name, header, values)
    assert (tmp_path / name).read_bytes().startswith(b"\xef\xbb\xbf")
    table = read_table(tmp_path / name)
    assert table.names == header
    np.testing.assert_array_equal(table.values, values)


def test_text_cannot_become_a_formula():
    row = ["+A1", "-1+1", "@SUM(A1)", " =2", "a\r=3", -1.5, np.int64(-2), "-3e-2", None, -np.inf]
    assert table_text(["=1+1"], [row], "|") == (
        "'=1+1\n'+A1|'-1+1|'@SUM(A1)|' =2|\"a\n=3\"|-1.5|-2|-3e-2||'-inf\n"
    )


def test_a_failed_export_leaves_the_old_file(tmp_path):
    def rows():
        yield [1]
        raise OSError(28, "No space left on device")

    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(BoardError, match=r"a\.csv cannot be written: No space"):
        write_table(tmp_path / "a.csv", ["x"], rows())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
