import random
import subprocess
import sys

import numpy as np
import pytest

from hebbench.data import limits, parse_cells, read_table, select
from hebbench.data.builder import TableBuilder
from hebbench.data.cells import number
from hebbench_components.core.errors import BoardError
from hebbench_resources import sample_path

CLEAN = "x,y\n1.5,-2.25\n3,1040.5\n0.125,6\n"
VALUES = [[1.5, -2.25], [3, 1040.5], [0.125, 6]]
BODY = CLEAN.removeprefix("x,y\n")
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "my data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


SAME = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons": CLEAN.replace(",", ";"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": "    x       y\n  1.5   -2.25\n    3  1040.5\n0.125       6\n",
    "comma and space": CLEAN.replace(",", ", "),
    "decimal commas": GERMAN,
    "decimal commas, tabs": GERMAN.replace(";", "\t"),
    "decimal commas, spaces": GERMAN.replace(";", " "),
    "decimal commas, quoted": 'x,y\n"1,5","-2,25"\n3,"1040,5"\n"0,125",6\n',
    "thousands commas": CLEAN.replace("1040.5", '"1,040.5"'),
    "thousands points": GERMAN.replace("1040", "1.040"),
    "thousands gaps": GERMAN.replace("1040", "1\u00a0040"),
    "typeset minus": CLEAN.replace("-", "−"),
    "exponents": "x,y\n1.5e+00,-2.25E0\n3e0,1.0405e+03\n1.25e-1,6\n",
    "title": "Lab 3, group B\n\n" + CLEAN,
    "padded title": "Lab 3,\n,\n" + CLEAN,
    "title, spaces": "Results of lab 3\n" + CLEAN.replace(",", " "),
    "remarks": "Author,Ann\nPlace,Oslo\n\n" + CLEAN,
    "comments": "# run 1, 2\n" + CLEAN.replace("\n3", "\n# pause, 5\n3"),
    "numpy header": "# x y\n" + BODY.replace(",", " "),
    "units": "x,y\n(cm),kg\n" + BODY,
    "everyday units": "x,y\ny,kcal\n" + BODY,
    "compound units": "x,y\nm/s²,1/min\n" + BODY,
    "a rare unit beside a known one": "x,y\nknots,EUR\n" + BODY,
    "groups": "size,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n3", "\n\n  \n,\n3") + ",\n\n",
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "separator line": "sep=;\n" + GERMAN,
    "code fence": f"```csv\n{CLEAN}```",
}


@pytest.mark.parametrize("row", ["1.5cm,kg", "l.5,m", "one,two", "?,?", "kg,7", "-,-"])
def test_a_mistyped_first_row_is_not_taken_for_units(read, row):
    with pytest.raises(BoardError, match="line 2"):
        select(read(f"x,y\n{row}\n{BODY}"))


@pytest.mark.parametrize("variant", SAME)
def test_files_as_people_save_them_read_like_clean_ones(read, variant):
    data = select(read(SAME[variant]))
    assert (data.input_names, data.inputs.tolist()) == (("x", "y"), VALUES)


@pytest.mark.parametrize(
    ("text", "names", "values"),
    [
        (BODY, ("column 1", "column 2"), VALUES),
        ("x\n1,5\n2,25\n", ("x",), [[1.5], [2.25]]),
        ("1,5\n2,05\n", ("column 1",), [[1.5], [2.05]]),
        ("1,5\n2\n3,5\n", ("column 1",), [[1.5], [2], [3.5]]),
        ("x,y\n1,5\n2,25\n", ("x", "y"), [[1, 5], [2, 25]]),
        ("1,5\n2,-3\n", ("column 1", "column 2"), [[1, 5], [2, -3]]),
        ("# x,y\n1,5\n2,25\n", ("x", "y"), [[1, 5], [2, 25]]),
        ("body mass\n1\n2\n", ("body mass",), [[1], [2]]),
        ("name,v\nSample 1,5\nSample 2,6\n", ("v",), [[5], [6]]),
        ("a, cm;b, cm\n1,5;2,5\n3,5;4,5\n", ("a, cm", "b, cm"), [[1.5, 2.5], [3.5, 4.5]]),
        ("x;y\n1,234;2,345\n", ("x", "y"), [[1.234, 2.345]]),
        ("x,x\n1.5,2\n", ("x", "x (2)"), [[1.5, 2]]),
        ("400nm,410nm\n1.5,2\n", ("400nm", "410nm"), [[1.5, 2]]),
        ("400,410,420,430\n.1,.2,.3,.4\n", ("400", "410", "420", "430"), [[0.1, 0.2, 0.3, 0.4]]),
        (",0,1\n0,.5,.6\n", ("column 1", "0", "1"), [[0, 0.5, 0.6]]),
        ('"x" "y"\n"a b" 1 2\n"c" 3 4\n', ("x", "y"), [[1, 2], [3, 4]]),
        ("c,x\n#ff0000,1.5\n#abc,2\n", ("x",), [[1.5], [2]]),
        ("day,x\n01.02.2024,1.5\n02.02.2024,2\n", ("x",), [[1.5], [2]]),
        ('x,note\n1,"two\n\nlines"\n2,5" nail\n3,c\n', ("x",), [[1], [2], [3]]),
    ],
)
def test_layouts(read, text, names, values):
    data = select(read(text))
    assert (data.input_names, data.inputs.tolist()) == (names, values)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1.5,\n3,4\n", 'line 2, column "y": the cell is empty'),
        ("x,y\n\n1.5,2\n3\n", 'line 4, column "y": the cell is empty'),
        ("x,y\r\n1.5,2\r\n3,nan\r\n", 'line 3, column "y": "nan" is not'),
        ("x,y\n1.5,2\n3,1e999\n", 'line 3, column "y": "1e999" is too large'),
        ("x,y\n1.5,2\n1_0,3\n", 'line 3, column "x": "1_0"'),
        ("x,y\n#DIV/0!,2\n1.5,3\n", 'line 2, column "x": "#DIV/0!"'),
        ("x,y\nabc,def\n1.5,3\n", 'line 2, column "x": "abc"'),
        ("1.o,2\n1.5,3\n4,5\n", 'line 1, column "column 1": "1.o"'),
        ("1.o,2.o\n1.5,3\n4,5\n", 'line 1, column "column 1": "1.o"'),
        ("1.2x\n1.5\n4\n", 'line 1, column "column 1": "1.2x"'),
        ("NA,NA\n1.5,3\n", 'line 1, column "column 1": "NA"'),
        ("a,\nb,1.5\nc,3\n", 'line 1, column "column 2": the cell is empty'),
        ("x,k\r\r\nabc,a\r\r\n1,b\r\r\n2,b\r\r\n", 'line 3, column "x": "abc"'),
        (",x\na,abc\nb,1.5\n", 'line 2, column "x": "abc"'),
        ("x\nabc\n1\n2\n", 'line 2, column "x": "abc"'),
        ("x\n1,5\n2,o\n3,5\n4,5\n", 'line 3, column "x": "2,o"'),
        ("x,y\n1.5,low\n2,low\n3,4\n", 'line 2, column "y": "low"'),
        ("x,y\n1.5,5%\n2,6%\n", 'line 2, column "y": "5%"'),
        ("x,y\n1.5,NaN\n2,NaN\n", 'line 2, column "y": "NaN"'),
        ("x,y\n1.5,2\n3,4,5\n6,7\n", "line 3: its count of cells is 3"),
        ("x y z\n1 2 3\n4 6\n7 8 9\n", "line 3: its count of cells is 2"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "line 1: it names 2 columns"),
        ("1,5\n2,25\n", "line 1: .* could be one number"),
        ('x,y\n"1,234",2\n5,6\n', "line 2, .* decimals or thousands"),
        ("x;y\n1,5;2,5\n3.5;4\n", "line 3, .* same decimal mark"),
        ('x,n\n1,"open\n2,b\n3,c\n', "line 2: a quotation mark is not closed"),
        ('x,n\n1,"a\nb"\n?,c\n', 'line 4, column "x"'),
        ("x,y\n", "no rows of numbers"),
        ("x,y\na,b\n", "no column of numbers"),
        (" \n\n", "is empty"),
        (b"", "is empty"),
        (b"\x00\x01\x02\xff\x81", "not a table in text"),
    ],
)
def test_what_cannot_be_trusted_is_refused_with_its_place(read, text, message):
    with pytest.raises(BoardError, match=rf"^my data\.csv.*{message}"):
        select(read(text))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_accents_survive(read, encoding):
    table = read("Länge;Größe µ;Art\n1,5;2;é, à.\n".encode(encoding))
    assert (table.names, table.cell(0, 2)) == (("Länge", "Größe µ", "Art"), "é, à.")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_an_accent_far_down_a_file_survives(read, encoding):
    table = read(("x,kind\n" + "1.5,plain\n" * 30_000 + "2,été\n").encode(encoding))
    assert table.cell(30_000, 1) == "été"


def test_real_measurements_match_numpy():
    path = sample_path("wine")
    expected = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(13))
    np.testing.assert_array_equal(select(read_table(path)).inputs, expected)


def test_a_table_with_bad_cells_can_be_previewed():
    table = parse_cells("Trial\r\n\r\nx\tkind\r\n1.5\ta\r\noops\tb\r\n\tc\r\n")
    assert table.numeric == (True, False)
    assert [table.cell(row, 0) for row in range(table.rows)] == ["1.5", "oops", ""]
    assert np.argwhere(table.bad_mask([0])).tolist() == [[1, 0], [2, 0]]
    assert table.notes == ("Line 1 is not data and was left out.",)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("x;y\n12;1.500\n7;800\n", "so 1.500 means 1.5."),
        ("k,x,y\na,1.5,2\nb,2,\nc,4,5\nTotal,7.5,7\n", "Line 5 is the sum of the rows above"),
        ("k,x,y\na,1.5,2\nb,2,\nc,4,5\nd,7.5,8\n", ""),
    ],
)
def test_what_may_have_been_meant_otherwise_is_noted(text, note):
    notes = " ".join(parse_cells(text).notes)
    assert note in notes and bool(note) == bool(notes)


def test_lines_are_counted_across_blocks(read):
    lines = ["x,y,kind", *(f"{n}.5,{n},k{n % 2}" for n in range(40_000))]
    lines[20_000] = ""
    lines[30_000] = "1,oops,k0"
    fractions = []
    table = read("\n".join(lines), progress=fractions.append)
    assert [table.describe(*cell) for cell in np.argwhere(table.bad_mask([0, 1]))] == [
        'my data.csv, line 30001, column "y": "oops" is not a number.'
    ]
    data = select(table, desired_columns=["kind"], missing="skip")
    assert len(data.inputs) == 39_998
    np.testing.assert_array_equal(data.desired[:, 1], data.inputs[:, 1] % 2)
    assert len(fractions) > 3 and fractions == sorted(fractions) and fractions[-1] == 1


def test_limits_are_named(read, monkeypatch):
    with pytest.raises(BoardError, match="characters in a line"):
        read("1," * 3_000_000)
    monkeypatch.setattr(limits, "CELLS", 5)
    with pytest.raises(BoardError, match="6 cells, and the limit is 5"):
        read(CLEAN)
    monkeypatch.setattr(limits, "FILE_BYTES", 5)
    with pytest.raises(BoardError, match="bytes, and the limit is 5"):
        read(CLEAN)


def test_too_many_cells_are_refused_before_any_row_is_kept(read, monkeypatch):
    monkeypatch.setattr(TableBuilder, "add_rows", lambda *_: pytest.fail("rows were read"))
    with pytest.raises(BoardError, match="110,000,000 cells"):
        read(",".join(f"c{n}" for n in range(1000)) + "\n1.5,2.5" * 110_000 + "\n")


@pytest.mark.parametrize("mark", ".,")
def test_a_block_of_cells_reads_as_each_would_alone(mark):
    odd = ["-0", " 1.5 ", "+,5", "1.", "1_0", "1e999", "NaN", "½", "五", "٣", "1e", "", "9" * 30]
    cells = [*odd, "1,040.5", "1.040,5", "−2", "4.9e-324", "0.30000000000000004", "2,5e-3"]
    rows = "".join(f"{cell};1{mark}5\n" for cell in cells)
    table = parse_cells("x;y\n" + f"1{mark}5;1{mark}5\n" * 30 + rows)
    assert [*map(repr, table.values[30:, 0].tolist())] == [repr(number(c, mark)) for c in cells]


def test_pasted_cells_report_progress():
    fractions = []
    assert parse_cells("x\ty\n" + "1.5\t2\n" * 30_000, fractions.append).rows == 30_000
    assert len(set(fractions)) > 3 and fractions == sorted(fractions)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(BoardError, match=r"gone\.csv does not exist"):
        read_table(tmp_path / "gone.csv")


@pytest.mark.parametrize("seed", range(200))
def test_any_dialect_reads_back_exactly_and_any_typo_is_found(seed):
    rng = random.Random(seed)
    separator, mark = rng.choice([",", ";", "\t", " ", "   ", ", "]), rng.choice(".,")
    width, height = rng.randint(2, 5), rng.randint(3, 8)
    values = [[rng.randint(-9999, 9999) / 100 for _ in range(width)] for _ in range(height)]
    rows = [[repr(value).replace(".", mark) for value in row] for row in values]
    quote = '"' if mark in separator or rng.random() < 0.2 else ""
    labels = rng.random() < 0.5
    above = rng.choice([[], ["My results", ""], ["# 2 runs, 3 days"]])
    if rng.random() < 0.6:
        above += [separator.join([f"v{n}" for n in range(width)] + ["kind"] * labels)]

    def text():
        lines = [separator.join(quote + c + quote for c in row + ["ab"] * labels) for row in rows]
        return rng.choice(["\n", "\r\n"]).join(above + lines)

    assert select(parse_cells(text())).inputs.tolist() == values, text()
    row = rng.randrange(height)
    rows[row][rng.randrange(width)] = rng.choice(["1x", "abc", "NaN", "-inf", "#N/A", "1.2.3"])
    with pytest.raises(BoardError, match=f"line {len(above) + row + 1}, column"):
        select(parse_cells(text()))


def test_garbage_gives_finite_numbers_or_a_message():
    rng = random.Random(0)
    pieces = [*'12.,,;\t  "\n\n\n#-e', "1.5", "x", "NA", "1,5", "\ufeff", "\x0c", "²"]
    accepted = 0
    for _ in range(3000):
        text = "".join(rng.choices(pieces, k=rng.randint(0, 30)))
        try:
            data = select(parse_cells(text), missing=rng.choice(["refuse", "skip", "mean"]))
        except BoardError:
            continue
        assert data.inputs.size and np.isfinite(data.inputs).all(), text
        accepted += 1
    assert accepted > 100


def test_readers_libraries_are_imported_only_when_needed():
    heavy = {"PIL", "clevercsv", "charset_normalizer", "python_calamine"}
    code = f"import sys, hebbench.data; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_title_with_a_comma_and_a_number_above_whole_numbers(read):
    table = read("Run 3, 2024\na,b\n1,2\n3,4\n")
    assert (table.names, table.values.tolist()) == (("a", "b"), [[1, 2], [3, 4]])
