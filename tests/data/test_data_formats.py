import io
import sys
import zipfile

import numpy as np
import openpyxl
import pytest
from PIL import Image
from scipy.io import savemat

from hebbench.data import limits, read_table, select
from hebbench_components.core.errors import BoardError

MATRIX = np.arange(12.0).reshape(4, 3) / 7


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for address, value in cells.items():
            sheet[address] = value
    book.save(path)
    return path


def ods(path, rows):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            '<office:document-content><office:body><office:spreadsheet><table:table table:name="S">'
            f"{rows}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return path


def ods_row(value, rows, columns):
    content = f'office:value-type="float" office:value="{value}"' if value else ""
    return (
        f'<table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}" {content}/></table:table-row>'
    )


def test_sheets_are_chosen_and_rows_counted_as_the_spreadsheet_does(tmp_path):
    good = {"B2": "Lab", "B4": "x", "C4": "y", "B5": 1.234, "C5": "2,5", "B6": 3, "C6": 4}
    path = workbook(
        tmp_path / "lab.XLSX", cover={"A1": "Read me"}, good=good, bad=good | {"C6": "#DIV/0!"}
    )
    table = read_table(path)
    assert table.parts == ("Sheet", "cover", "good", "bad")
    assert (table.part, table.names) == ("good", ("x", "y"))
    assert select(table).inputs.tolist() == [[1.234, 2.5], [3, 4]]
    with pytest.raises(BoardError, match=r'sheet "bad", row 6, column "y": "#DIV/0!"'):
        select(read_table(path, part="BAD"))
    with pytest.raises(BoardError, match='Did you mean "good"'):
        read_table(path, part="god")
    with pytest.raises(BoardError, match='"Sheet" is empty'):
        read_table(path, part="Sheet")


def test_ods_with_its_usual_endless_empty_rows(tmp_path):
    path = ods(tmp_path / "a.ods", ods_row(1.5, 2, 3) + ods_row("", 1_048_000, 1024))
    assert select(read_table(path)).inputs.tolist() == [[1.5] * 3] * 2


def test_small_files_that_claim_to_be_huge_are_refused(tmp_path):
    header = io.BytesIO()
    claim = {"descr": "<f8", "fortran_order": False, "shape": (10**10, 64)}
    np.lib.format.write_array_header_1_0(header, claim)
    (tmp_path / "a.npy").write_bytes(header.getvalue())
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        archive.writestr("x.npy", header.getvalue())
    workbook(tmp_path / "a.xlsx", far={"A1": 1, "XFD1048576": 2})
    ods(tmp_path / "a.ods", ods_row(1, 1_000_000, 1000))
    for name in ("a.npy", "a.npz", "a.xlsx", "a.ods"):
        with pytest.raises(BoardError, match=f"{name}.* is too large"):
            read_table(tmp_path / name)


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "xls", "npy", "npz", "mat", "png"])
@pytest.mark.parametrize("content", [b"", b"x,y\n1,2\n" * 30])
def test_a_damaged_file_is_named(tmp_path, suffix, content):
    (tmp_path / f"a.{suffix}").write_bytes(content)
    with pytest.raises(BoardError, match=f"a.{suffix} cannot be read as"):
        read_table(tmp_path / f"a.{suffix}")


def test_what_progress_raises_comes_out_unchanged(tmp_path):
    def cancel(fraction):
        if fraction > 0:
            raise InterruptedError

    (tmp_path / "a.csv").write_text("1.5,2\n")
    for path in (tmp_path / "a.csv", workbook(tmp_path / "a.xlsx", s={"A1": 1})):
        with pytest.raises(InterruptedError):
            read_table(path, progress=cancel)


def test_npy_shapes(tmp_path):
    def read(array):
        np.save(tmp_path / "a.npy", array)
        return select(read_table(tmp_path / "a.npy"))

    data = read(np.asfortranarray(MATRIX))
    assert data.inputs.flags.c_contiguous and np.array_equal(data.inputs, MATRIX)
    assert read(np.arange(3)).inputs.tolist() == [[0], [1], [2]]
    assert read(MATRIX.reshape(2, 2, 3)).image_shape == (2, 3)
    assert read(np.array([(1, 2.5)], dtype=[("a", int), ("b", float)])).input_names == ("a", "b")
    with pytest.raises(BoardError, match='row 2, column "column 1": "inf"'):
        read(np.array([1, np.inf]))
    for array in (np.array([{}], dtype=object), np.array([1j])):
        with pytest.raises(BoardError, match="not real numbers"):
            read(array)


@pytest.mark.parametrize("name", ["a.npz", "a.mat"])
def test_archives_give_their_largest_array_or_the_one_named(tmp_path, name):
    arrays = {"title": "text", "labels": np.arange(4), "X": MATRIX}
    path = tmp_path / name
    if name == "a.mat":
        savemat(path, arrays)
    else:
        np.savez_compressed(path, **arrays)
    table = read_table(path)
    assert (table.parts, table.part) == (("title", "labels", "X"), "X")
    np.testing.assert_array_equal(table.values, MATRIX)
    assert read_table(path, part="labels").values.tolist() == [[0], [1], [2], [3]]
    with pytest.raises(BoardError, match='"title" does not hold real numbers'):
        read_table(path, part="title")


def test_mat_says_what_is_needed(tmp_path, monkeypatch):
    (tmp_path / "a.mat").write_bytes(b"MATLAB 7.3".ljust(124) + b"\0\2IM")
    with pytest.raises(BoardError, match="option -v7"):
        read_table(tmp_path / "a.mat")
    monkeypatch.setitem(sys.modules, "scipy.io", None)
    with pytest.raises(BoardError, match=r"hebbench\[matlab\]"):
        read_table(tmp_path / "a.mat")


def test_a_picture_is_cut_into_patches(tmp_path, monkeypatch):
    pixels = np.arange(35, dtype=np.uint8).reshape(5, 7)
    path = tmp_path / "a.png"
    for array in (pixels, pixels.astype(np.uint16) * 257, np.dstack([pixels] * 3)):
        Image.fromarray(array).save(path)
        data = select(read_table(path, patch=2))
        assert (data.inputs.shape, data.image_shape) == ((6, 4), (2, 2))
        np.testing.assert_array_equal(data.inputs[4], pixels[2:4, 2:4].ravel() / 255)
    with pytest.raises(BoardError, match="too few for patches of 8"):
        read_table(path)
    monkeypatch.setattr(limits, "PICTURE_PIXELS", 34)
    with pytest.raises(BoardError, match="35 pixels"):
        read_table(path)


def test_a_folder_gives_a_row_a_picture_and_classes_from_subfolders(tmp_path):
    with pytest.raises(BoardError, match="no pictures"):
        read_table(tmp_path)
    for name, size, colour in [("cat", (128, 64), (51, 51, 51, 255)), ("dog", (9, 9), (0,) * 4)]:
        (tmp_path / name).mkdir()
        Image.new("RGBA", size, colour).save(tmp_path / name / "1.PNG")
    (tmp_path / "cat" / "._1.png").write_text("left by macOS")
    data = select(read_table(tmp_path), desired_columns=["folder"])
    assert (data.image_shape, data.desired_names) == ((32, 64), ("cat", "dog"))
    np.testing.assert_allclose(data.inputs, np.repeat([[0.2], [1.0]], 32 * 64, axis=1))
