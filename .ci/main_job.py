"""Run the installed hebbench in the current, empty folder, as a student would."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

BOARD = """\
format = 1
title = "Oja's rule on my measurements"
seed = 1
wires = ["data -> input", "input -> oja", "oja -> output", "oja.weights -> hinton"]

[components.data]
type = "FileSource"
path = "mesures d'été.csv"
normalize = "center"

[components.input]
type = "Axon"

[components.oja]
type = "OjaSynapse"
step_size = 0.001
weights = [[0.3, -0.1]]

[components.output]
type = "Axon"
size = 1

[components.hinton]
type = "Hinton"
"""


def output_of(program: str, *arguments: str) -> str:
    print(" ", program, *arguments, flush=True)
    command = [str(Path(sys.executable).with_name(program)), *arguments]
    return subprocess.check_output(command, text=True, timeout=240)


def main() -> None:
    Path("app.py").write_text("raise SystemExit('The user\\'s own app.py was imported.')\n")
    # Unlike the command, "python -c" puts this folder first on the import path.
    home = output_of("python", "-c", "import hebbench; print(hebbench.__file__)")
    assert Path(home.strip()).is_relative_to(sys.prefix), home

    lessons = json.loads(output_of("hebbench", "examples", "--json"))
    assert "6.5" in [lesson["id"] for lesson in lessons], lessons
    assert all(Path(lesson["path"]).is_file() for lesson in lessons), lessons

    result = json.loads(output_of("hebbench", "run", "6.5", "--samples", "3000", "--json"))
    assert result["sample"] == 3000, result

    data = np.random.default_rng(0).multivariate_normal([10, 5], [[2, 1], [1, 1]], 500)
    np.savetxt("mesures d'été.csv", data, delimiter=",", header="x,y", comments="")
    Path("my board.breadboard").write_text(BOARD, encoding="utf-8")
    printed = output_of("hebbench", "run", "my board.breadboard", "--samples", "20000", "--json")
    weights = np.array(json.loads(printed)["components"]["oja"]["weights"][0])
    axis = np.linalg.eigh(np.cov(data.T)).eigenvectors[:, -1]
    assert abs(weights @ axis) / np.linalg.norm(weights) > np.cos(np.radians(2)), (weights, axis)

    output_of("hebbench", "render", "6.5", "--samples", "500", "-o", "p.png")
    with Image.open("p.png") as picture:
        assert min(picture.size) >= 400, picture.size
        assert np.asarray(picture.convert("L")).std() > 5, "The picture is blank."


if __name__ == "__main__":
    main()
