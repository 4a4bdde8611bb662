import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hebbench
from hebbench.cli import main
from hebbench.launching import qt_loading
from hebbench.model.sections import Experiment, Variant
from oja_boards import ROWS, oja_board, oja_by_numpy, with_claims

START = [[0.3, -0.1]]
COMMAND = [sys.executable, "-m", "hebbench"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    board = with_claims(oja_board(weights=START))
    board.title = "Oja, η = 0.01"
    board.variants["slow"] = Variant(set={"oja.step_size": 0.001})
    board.experiments = (Experiment("sweep", samples=50, seeds=2, vary={"oja.momentum": (0, 0.5)}),)
    board.save("oja.breadboard")
    oja_board().save("random.breadboard")


@pytest.fixture
def cli(capsys):
    def call(words, *more):
        status = main([*words.split(), *more])
        return status, *capsys.readouterr()

    return call


def strict_json(text):
    return json.loads(text, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


def weights(text):
    return np.array(strict_json(text)["components"]["oja"]["weights"][0])


def table(path):
    with open(path, encoding="utf-8-sig", newline="") as file:  # noqa: PTH123
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("options", "step_size"),
    [
        ("", 0.01),
        ("--set oja.step_size=0.05", 0.05),
        ("--set oja.step_size=.05 --set data.order=sequential --set oja.frozen=False", 0.05),
        ('--set data.order="sequential" --set oja.weights=[[0.3,-0.1]]', 0.01),
        ("--variant slow", 0.001),
    ],
)
def test_run_prints_what_a_numpy_loop_gives(cli, options, step_size):
    status, out, err = cli(f"run oja.breadboard --samples 5e2 --json {options}")
    assert (status, err, strict_json(out)["sample"]) == (0, "", 500)
    np.testing.assert_allclose(weights(out), oja_by_numpy(START, step_size, 500)[-1], atol=1e-12)


def test_divergence_is_exit_1_and_still_json(cli):
    status, out, err = cli("run oja.breadboard --samples 5000 --json --set oja.step_size=9")
    result = strict_json(out)
    assert status == 1 and "oja overflows" in err and "oja.breadboard" in err
    assert result["diverged"] == {"component": "oja", "sample": result["sample"]}
    assert np.isfinite(weights(out)).all()


def test_a_saved_run_goes_on_with_set_applied_from_there(cli):
    assert cli("run oja.breadboard --samples 200 -o saved.breadboard")[0] == 0
    _, out, _ = cli("run saved.breadboard --samples 100 --set oja.step_size=0.1 --json")
    halfway = oja_by_numpy(START, 0.01, 200)[-1]
    assert strict_json(out)["sample"] == 300
    np.testing.assert_allclose(weights(out), oja_by_numpy(halfway, 0.1, 100)[-1], atol=1e-12)
    _, out, _ = cli("run saved.breadboard --samples 100 --seed 1 --json")
    assert strict_json(out)["sample"] == 100


def test_a_saved_run_that_cannot_go_on_says_so(cli, tmp_path):
    np.savetxt("a.csv", ROWS, delimiter=",")
    board = oja_board("FileSource")
    board.set("data.path", "a.csv")
    board.save("file.breadboard")
    cli("run file.breadboard --samples 50 -o file.breadboard")
    assert "starts again" in cli("run file.breadboard --samples 5 --set output.size=2")[2]
    (tmp_path / "a.csv").rename("2027")
    status, out, err = cli("run file.breadboard --samples 5 --json --set data.path=2027")
    assert (status, strict_json(out)["sample"], err) == (0, 55, "")
    np.savetxt("a.csv", ROWS[:9], delimiter=",")
    assert "data file has changed" in cli("run file.breadboard --samples 5")[2]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("run nowhere.breadboard --samples 5", "nowhere.breadboard: there is no such file"),
        ("run oja.breadboard", "--samples"),
        ("run oja.breadboard --samples -3", "whole number"),
        ("run oja.breadboard --samples nan", "whole number"),
        ("run oja.breadboard --samples 1e999999999", "whole number"),
        ("run oja.breadboard --samples 5 --set oja.step_size=0,1", "with a point: 0.1"),
        ("run oja.breadboard --samples 5 --set oja.step_size=nan", "finite"),
        ("run oja.breadboard --samples 5 --set oja.step_size", "has no value"),
        ("run oja.breadboard --samples 5 --set oja.stepsize=1", "Did you mean 'step_size'"),
        ("run oja.breadboard --samples 5 --set oja.weights=[[1,2,3]]", "1 x 3"),
        ("run oja.breadboard --samples 5 --variant slo", "Did you mean 'slow'"),
        ("run oja.breadboard --samples 5 -o no/such.breadboard", "no folder"),
        ("rnu oja.breadboard --samples 5", "Did you mean 'run'"),
        ("nowhere.breadboard", "no such file or lesson"),
        ("render oja.breadboard --samples 5 -o p.png --size 9x9", "1366x768"),
        ("check random.breadboard", "no claims"),
        ("check", "BOARD"),
        ("check oja.breadboard --submissions nowhere", "no such folder"),
        ("sweep oja.breadboard --samples 5 --vary oja.step_size=0,01,0,1", "with a point"),
        ("sweep oja.breadboard --samples 5 --vary oja.step_size=0,1;0,2", "with a point"),
        ("sweep oja.breadboard --samples 5 --vary oja.step_size=0.1,fast", "'fast'"),
        ("sweep oja.breadboard --samples 5 --vary oja.step_size=0:1:5:log", "cannot reach"),
        ("sweep oja.breadboard --samples 5 --vary oja.step_size=", "from 1 to"),
        ("sweep oja.breadboard --samples 5 --seeds 1e9", "1,000,000"),
        ("sweep oja.breadboard --samples 5 --measure norm(oj.weights)", "Did you mean 'oja'"),
        ("sweep oja.breadboard --experiment 2", "1 experiment"),
    ],
)
def test_bad_input_gets_one_line_and_exit_2(cli, words, expected):
    status, out, err = cli(words)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert expected in err


def test_a_broken_file_is_named_with_its_line(cli, tmp_path):
    (tmp_path / "bad.breadboard").write_text("format = 1\nseed = = 2\n")
    for words in ("run bad.breadboard --samples 1", "bad.breadboard"):
        status, _, err = cli(words)
        assert status == 2 and "bad.breadboard: line 2" in err


def test_examples_lists_ids_that_run(cli):
    lessons = strict_json(cli("examples --json")[1])
    assert all(set(lesson) == {"id", "title", "path"} for lesson in lessons)
    assert lessons[0]["title"] in cli("examples")[1]
    assert cli(f"run {lessons[0]['id']} --samples 10")[0] == 0


def test_check_goes_by_its_claims(cli):
    status, out, _ = cli("check oja.breadboard")
    assert status == 0 and "pass  It finds e1" in out and "°]" in out
    status, out, _ = cli("check oja.breadboard --set oja.step_size=9")
    assert status == 1 and "FAIL" in out and "overflows" in out
    (report,) = strict_json(cli("check oja.breadboard --json --set oja.step_size=1e-6")[1])
    assert [claim["passed"] for claim in report["claims"]] == [False, False]


def test_homework_becomes_a_table(cli, tmp_path):
    (tmp_path / "in" / "b").mkdir(parents=True)
    oja_board().save("in/=1+1.breadboard")
    (tmp_path / "in" / "b" / "broken.breadboard").write_text("[")
    (tmp_path / "in" / "dan.zip").touch()
    status, out, err = cli("check oja.breadboard --submissions in -o marks.csv")
    assert "not marked: dan.zip" in err
    assert status == 1 and "1 of 2 submissions pass" in out
    assert [(row["submission"], row["result"]) for row in table("marks.csv")] == [
        ("'=1+1.breadboard", "pass"),
        ("b/broken.breadboard", "not judged"),
    ]


def test_each_row_of_a_sweep_can_be_run_alone(cli):
    words = "sweep random.breadboard --vary oja.step_size=0.01,9 --seeds 2 --samples 99 -o t.csv"
    assert cli(words)[0] == 0
    rows = table("t.csv")
    assert [tuple(row.values())[:3] for row in rows] == [
        ("0.01", "1", "False"),
        ("0.01", "2", "False"),
        ("9", "1", "True"),
        ("9", "2", "True"),
    ]
    alone = weights(cli("run random.breadboard --samples 99 --seed 2 --json")[1])
    assert float(rows[1]["norm(oja.weights)"]) == pytest.approx(np.linalg.norm(alone), rel=1e-14)


def test_sweep_reads_ranges_words_measures_and_saved_experiments(cli):
    vary = "--vary oja.step_size=0.001:0.1:3:log --vary oja.type=OjaSynapse,HebbianSynapse"
    _, out, _ = cli(f"sweep oja.breadboard {vary} --samples 0 --measure w=oja.weights[0]")
    assert out.splitlines()[:3] == [
        "oja.step_size,oja.type,seed,diverged,w[0],w[1]",
        "0.001,OjaSynapse,1,False,0.3,-0.1",
        "0.001,HebbianSynapse,1,False,0.3,-0.1",
    ]
    assert out.splitlines()[3].startswith("0.01,")
    rows = strict_json(cli("sweep oja.breadboard --experiment 1 --json")[1])
    assert [(r["oja.momentum"], r["seed"]) for r in rows] == [(0, 1), (0, 2), (0.5, 1), (0.5, 2)]


def test_a_windows_code_page_and_control_characters_are_survived():
    board = hebbench.load("oja.breadboard")
    board.title += "\x1b[2J"
    board.save("oja.breadboard")
    done = subprocess.run(
        [*COMMAND, "check", "oja.breadboard"],
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert done.returncode == 0 and "°" in done.stdout.decode("cp1252")
    assert b"\x1b" not in done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
def test_a_closed_pipe_is_silent():
    reading, writing = os.pipe()
    os.close(reading)
    words = ["run", "oja.breadboard", "--samples", "1"]
    done = subprocess.run([*COMMAND, *words], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("run oja.breadboard --samples 1e15", "stopped at sample"),
        ("sweep oja.breadboard --samples 1e6 --seeds 1e5 -o t.csv", "t.partial.csv"),
    ],
)
def test_a_long_run_shows_progress_and_stops_on_ctrl_c(words, expected, tmp_path):
    with subprocess.Popen(
        [*COMMAND, *words.split()],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            while (character := process.stderr.read(1)) != "%":
                assert character, "it ended with no progress shown"
            process.send_signal(signal.SIGINT)
            rest = process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert process.returncode == 130 and expected in rest and "Traceback" not in rest
    assert not (tmp_path / "t.csv").exists()


@pytest.mark.parametrize(
    ("library", "package"),
    [
        ("libEGL.so.1", "libegl1"),
        ("libdbus-1.so.3", "libdbus-1-3"),
        ("libgthread-2.0.so.0", "libglib2.0-0"),
        ("libxcb-cursor.so.0", "libxcb-cursor0"),
        ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
    ],
)
def test_a_missing_system_library_names_its_package(library, package):
    with pytest.raises(hebbench.BoardError) as caught, qt_loading(on_screen=True):
        raise ImportError(f"{library}: cannot open shared object file: No such file or directory")
    assert f"the package {package}." in str(caught.value)


@pytest.mark.parametrize("word", ["--help", "examples"])
def test_help_and_the_list_of_lessons_do_not_wait_for_the_engine(word):
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "hebbench", word], capture_output=True, text=True
    )
    assert imports.returncode == 0 and "hebbench.cli" in imports.stderr
    assert "numpy" not in imports.stderr


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out.startswith("hebbench 0.")


@pytest.mark.parametrize(
    "command",
    [
        "sweep mine.breadboard --samples 5 -o data.csv",
        "sweep mine.breadboard --samples 5 -o mine.breadboard",
        "sweep mine.breadboard --samples 5 -o oja.breadboard",
        "run mine.breadboard --samples 5 -o data.csv",
        "run oja.breadboard --samples 5 -o data.csv",
    ],
)
def test_an_output_never_replaces_data_or_another_kind_of_file(cli, command):
    Path("data.csv").write_text("a,b\n1,2\n3,1\n")
    oja_board("FileSource").updated({"data.path": "data.csv"}).save("mine.breadboard")
    target = Path(command.split()[-1])
    before = target.read_bytes()
    status, _, message = cli(command)
    assert (status, target.read_bytes()) == (2, before)
    assert "Name another file" in message


def test_a_data_file_is_not_taken_for_a_board(cli):
    Path("my.csv").write_text("a,b\n1,2\n")
    status, _, error = cli("run my.csv --samples 5")
    assert status == 2 and "my.csv: it is data, not a board" in error
    Path("oja.breadboard").rename("oja.txt")
    assert cli("run oja.txt --samples 5")[0] == 0
