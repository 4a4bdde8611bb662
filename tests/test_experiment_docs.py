"""The code on the pages about Python, experiments and the command line does what they say."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import hebbench
from hebbench import api
from hebbench.cli import main
from hebbench.experiments.ensembles import race
from oja_boards import filled

DOCS = Path(__file__).parent.parent / "docs"


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_page_on_python(monkeypatch, capsys):
    shown = []
    monkeypatch.setattr(api, "show", shown.append)
    exec("\n".join(blocks("api.md", "python")), {})
    assert [board.title for board in shown] == ["My first network"]
    printed = capsys.readouterr().out
    assert "oja overflows after sample" in printed and "False" not in printed


def test_the_page_on_experiments(capsys):
    names = {"__name__": "__main__"}
    exec("\n".join(blocks("experiments.md", "python")), names)
    assert [row["diverged"] for row in names["rows"]] == [False] * 40 + [True] * 20
    assert "client" in names


def test_the_saved_race_on_the_page_on_experiments():
    hebbench.example("6.5").save("race.breadboard")
    with Path("race.breadboard").open("a", encoding="utf-8") as file:
        file.write("\n" + blocks("experiments.md", "toml")[0])
    board = hebbench.load("race.breadboard")
    oja, hebb = (filled(each).band().median[-1, 0] for each in race(board, board.experiments[-1]))
    assert oja == pytest.approx(1, abs=0.01) and hebb > 1e6


def test_the_page_on_the_command_line():
    Path("handed-in").mkdir()
    for path in ("assignment.breadboard", "handed-in/first.breadboard"):
        hebbench.example("6.5").save(path)
    for line in "".join(blocks("command-line.md", "sh")).splitlines():
        program, *words = shlex.split(line)
        if words[0] == "render":  # it dresses the application, which other tests share
            assert subprocess.run([sys.executable, "-m", program, *words]).returncode == 0
        else:
            assert main(words) == 0, line
    assert {"picture.png", "marks.csv", "table.csv"} <= {path.name for path in Path().iterdir()}
