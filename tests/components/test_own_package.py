"""The package that the manual shows is installed and run, just as it is printed."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

PAGE = Path(__file__).parents[2] / "docs" / "own-components.md"
UV = os.environ.get("UV") or shutil.which("uv")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(not UV, reason="uv builds the package without an index")
def test_the_manuals_package_installs_and_runs(tmp_path):
    page = PAGE.read_text(encoding="utf-8")
    for name, code in re.findall(r"^`(\S+)`:\n\n```\w+\n(.*?)```", page, re.DOTALL | re.MULTILINE):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(code, encoding="utf-8")
    site = tmp_path / "site"
    offline = ["--offline", "--no-index", "--no-deps", "--no-cache", "--python", sys.executable]
    run(UV, "pip", "install", *offline, "--target", site, tmp_path / "hebbench-trace")
    shutil.rmtree(tmp_path / "hebbench-trace")

    script = re.findall(r"```python\n(.*?)```", page, re.DOTALL)[-1]
    printed = run(sys.executable, "-c", script, env=os.environ | {"PYTHONPATH": str(site)})

    trace, w = np.zeros(2), np.array([0.9, 0.1])
    for n in range(20):
        trace = 0.5 * trace + 0.5 * np.eye(2)[n % 2]
        w = w + 0.1 * (w @ trace) * (trace - w)
    assert_allclose(json.loads(printed), [w], rtol=1e-12)
