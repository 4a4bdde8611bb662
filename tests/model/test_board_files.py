"""Boards survive saving exactly, and a bad file gets a message that names the cause."""

import base64
import errno
import os
import tomllib
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import hebbench
from boards import network
from hebbench.model import analysis, data_files, files
from hebbench.model.sections import Experiment, Lesson
from hebbench.model.wires import Wire
from hebbench.model.writing import board_to_text

GOOD = """\
format = 1
wires = ["data -> input", "input -> oja", "oja -> output"]
[components.data]
type = "Cloud"
[components.input]
type = "Axon"
[components.oja]
type = "OjaSynapse"
step_size = 0.01
[components.output]
type = "Axon"
size = 1
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mes données.breadboard"


def refusal(path, text):
    path.write_text(text, encoding="utf-8")
    with pytest.raises(hebbench.BoardError) as caught:
        hebbench.Simulation(hebbench.load(path))
    assert path.name in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("shape", [(1, 2), (40, 50), (300, 400)])
def test_numbers_survive_exactly(path, shape):
    rng = np.random.default_rng(0)
    weights = rng.normal(size=shape) * 10.0 ** rng.integers(-320, 300, shape)
    network(weights=weights).save(path)
    assert hebbench.load(path).get("synapse.weights").tobytes() == weights.tobytes()


@pytest.mark.parametrize("text", ["<b>x</b>", "a\\b 'c' \"d\"", "two\nlines'''", "\x1b\x7f\t η😀"])
def test_any_words_survive(path, text):
    board = network()
    board.title = board.labels["synapse"] = text
    board.save(path)
    assert hebbench.load(path) == board


def test_an_unknown_type_is_saved_back_unchanged_and_refused_by_name(path):
    text = GOOD.replace('"OjaSynapse"', '"FutureSynapse"\nshape = { a = [1, 2], b = "x" }')
    assert "FutureSynapse" in refusal(path, text)
    hebbench.load(path).save(path)
    assert hebbench.load(path)["oja"].settings == {
        "shape": {"a": [1, 2], "b": "x"},
        "step_size": 0.01,
    }
    assert '"oja -> output"' in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("format = 1", "format = 2", "format = 2 is newer"),
        ("format = 1", "", "no 'format'"),
        ("step_size =", "stepsize =", "step_size"),
        ("step_size = 0.01", "step_size = 0,01", "line 9"),
        ("step_size = 0.01", 'step_size = "fast"', "oja.step_size"),
        ("step_size = 0.01", "step_size = nan", "oja.step_size"),
        ("step_size = 0.01", "weights = [[1, 2, 3]]", "oja"),
        ('"Cloud"', "“Cloud”", "line 4, column 8: Invalid value. There is a left double quotation"),
        ("step_size = 0.01", "step_size\u00a0= 0.01", "no-break space"),
        ("wires =", "wire =", "wires"),
        ("[components.oja]", "[component.oja]", "Did you mean 'components'"),
        ("[components.oja]", "[components.lambda]", "'lambda' cannot be"),
        ('"Cloud"', '"FileSource"\npath = "C:\\Users\\me.csv"', "single quotes"),
        ("format = 1", "format = 1\nseed = 1.5", "decimal point"),
        ("input -> oja", "input -> ojo", "Did you mean 'oja'"),
        ('"oja -> output"', '"oja -> output", "output -> input"', "loop"),
        ('"input -> oja", ', "", "oja"),
    ],
)
def test_a_fault_is_named(path, old, new, said):
    assert said in refusal(path, GOOD.replace(old, new))


def packed(shape, content):
    numbers = base64.b64encode(zlib.compress(content)).decode()
    return f'weights = {{ shape = {shape}, float64_zlib_base64 = "{numbers}" }}'


def formula(rule):
    return GOOD.replace('"OjaSynapse"', f'"FormulaSynapse"\nrule = "{rule}"')


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (GOOD.replace("size = 1\n", "size = 1000000000\n"), "output.size"),
        (GOOD.replace("step_size = 0.01", packed([10**6, 10**6], b"0")), "too many numbers"),
        (GOOD.replace("step_size = 0.01", packed([1, 2], bytes(10**7))), "do not fill"),
        (formula("(" * 10_000 + "x" + ")" * 10_000), "oja.rule"),
        (formula("-" * 1_000 + "x"), "oja.rule"),
        (formula("9**9**9"), "oja.rule"),
        (formula("__import__('os').getcwd()"), "oja.rule"),
        (GOOD + "".join(f'[components.a{n}]\ntype = "Axon"\n' for n in range(2_001)), "at most"),
        ("format = 1\ntitle = " + "[" * 100_000, "nests too deeply"),
        ("format = 1\na" + ".a" * 100_000 + " = 1", "line 2: this key nests too deeply"),
        (
            GOOD.replace('"Cloud"', '"RandomPatterns"\nsize = 100000').replace(
                "size = 1\n", "size = 100000\n"
            ),
            "weights",
        ),
    ],
    ids=range(11),
)
def test_input_past_a_limit_is_refused(path, text, said):
    assert said in refusal(path, text)


def test_sources_cannot_make_up_patterns_without_end(path, monkeypatch):
    monkeypatch.setattr(analysis, "MAX_ARRAY", 1000)
    source = '[components.p{}]\ntype = "RandomPatterns"\nsize = 30\ncount = 30\n'
    assert "Use fewer" in refusal(path, GOOD + "".join(map(source.format, range(9))))
    assert "p8" not in hebbench.load(path).analysis().order


def test_of_thousands_of_loops_only_the_first_are_named():
    board = hebbench.Breadboard()
    keys = [board.add(f"a{n}", "Axon") for n in range(60)]
    board.wires = [Wire(a, "output", b, "input") for a in keys for b in keys]
    assert 0 < sum(bool(problem.loop) for problem in board.analysis().problems) < 100
    assert sorted(board.analysis().order) == sorted(keys)


def test_packed_numbers_may_be_wrapped_and_may_stand_in_any_text(path):
    weights = np.random.default_rng(0).normal(size=(200, 200))
    line = packed([200, 200], weights.tobytes())
    start, numbers, end = line.split('"')
    wrapped = "\n".join(numbers[n : n + 75] for n in range(0, len(numbers), 75))
    for spelling in (line, f'{start}"""{wrapped}"""{end}'):
        text = GOOD.replace("step_size = 0.01", spelling) + f"# {line}\n[lesson]\ntext = '{line}'"
        path.write_text(text)
        board = hebbench.load(path)
        assert board.lesson == Lesson(text=line)
        np.testing.assert_array_equal(board.get("oja.weights"), weights)


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [("pace", -1, "pace"), ("title", "\udce9", "not valid text"), ("title", "x" * 999, "at most")],
)
def test_what_could_not_be_opened_again_is_not_saved(path, monkeypatch, name, value, said):
    monkeypatch.setattr(files, "MAX_BOARD_BYTES", 999)
    path.write_text(GOOD)
    board = hebbench.load(path)
    setattr(board, name, value)
    with pytest.raises(hebbench.BoardError, match=f"cannot be saved: .*{said}"):
        board.save(path)
    assert path.read_text() == GOOD


def test_a_windows_editor_may_add_a_mark_and_its_line_ends(path):
    path.write_text(GOOD, encoding="utf-8")
    plain = hebbench.load(path)
    path.write_text(GOOD, encoding="utf-8-sig", newline="\r\n")
    assert hebbench.load(path) == plain


def test_a_full_disk_leaves_the_old_file_whole(path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path.write_text(GOOD, encoding="utf-8")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(hebbench.BoardError, match="No space left"):
        network().save(path)
    assert path.read_text(encoding="utf-8") == GOOD
    assert list(path.parent.iterdir()) == [path]


def test_saving_elsewhere_still_finds_the_data(tmp_path):
    (tmp_path / "data.csv").write_text("a,b\n1,2\n3,5\n")
    (tmp_path / "sub folder").mkdir()
    first, second = tmp_path / "a.breadboard", tmp_path / "sub folder" / "b.breadboard"
    board = network(source="FileSource", source_settings={"path": tmp_path / "data.csv"})
    board.experiments = (Experiment("sweep", vary={"data.path": (str(tmp_path / "other.csv"),)}),)
    board.save(first)
    hebbench.load(first).save(second)
    assert hebbench.load(first).get("data.path") == "data.csv"
    assert hebbench.load(second).get("data.path") == "../data.csv"
    assert hebbench.Simulation(hebbench.load(second)).epoch == 2
    assert hebbench.load(second).experiments[0].vary == {"data.path": ("../other.csv",)}


def test_a_file_that_was_locked_is_tried_again(tmp_path, monkeypatch):
    def locked(*_):
        raise PermissionError(errno.EACCES, "It is in use")

    (tmp_path / "data.csv").write_text("a,b\n1,2\n3,5\n")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", locked)
        board = network(source="FileSource", source_settings={"path": tmp_path / "data.csv"})
        assert "in use" in board.analysis().problems[0].text
    board.refresh_data()
    assert board.require_runnable().epoch == 2


def test_a_picture_added_to_a_subfolder_is_noticed(tmp_path):
    (tmp_path / "cats").mkdir()
    board = network(source="FileSource", source_settings={"path": tmp_path})
    for count in (1, 2):
        Image.new("L", (4, 4)).save(tmp_path / "cats" / f"{count}.png")
        board.refresh_data()
        assert board.require_runnable().epoch == count


@pytest.mark.parametrize(
    "name", [r"\\host\share\a.csv", "//host/share/a.csv", r"\\.\pipe\a", r"\??\UNC\host\share\a"]
)
def test_a_file_cannot_make_the_computer_call_another(path, name, monkeypatch):
    monkeypatch.setattr(data_files, "_stamp", lambda path: pytest.fail("the path was touched"))
    text = GOOD.replace('"Cloud"', f"\"FileSource\"\npath = '{name}'")
    assert "another computer" in refusal(path, text)
    assert board_to_text(hebbench.load(path)).count("\npath") == 1


def test_a_board_on_a_share_may_use_that_share():
    assert not data_files.is_elsewhere(r"\\host\share\a.csv", Path(r"\\host\share\boards"))
    assert not data_files.is_elsewhere("C:/data/a.csv", Path(r"\\host\share\boards"))


@pytest.mark.parametrize("spread", [0.0, 1.0])
def test_an_array_of_many_pieces_is_written_as_one_plain_stream(path, spread):
    rows = 1 + spread * np.random.default_rng(0).normal(size=(70_001, 2))
    board = hebbench.example("6.5")
    board.feed("data", rows)
    board.save(path)
    written = tomllib.loads(path.read_text("utf-8"))["components"]["data"]["patterns"]
    letters = base64.b64decode(written["float64_zlib_base64"], validate=True)
    assert zlib.decompress(letters) == rows.tobytes()
    assert path.read_text("utf-8") == board_to_text(board)
    np.testing.assert_array_equal(hebbench.load(path).get("data.patterns"), rows)


def test_an_unknown_component_keeps_its_long_array(path):
    line = packed([200, 200], np.random.default_rng(0).normal(size=(200, 200)).tobytes())
    text = GOOD.replace("step_size = 0.01", line).replace("OjaSynapse", "Stranger")
    path.write_text(text)
    hebbench.load(path).save(path)
    before, after = (tomllib.loads(t)["components"]["oja"] for t in (text, path.read_text()))
    assert before == after
