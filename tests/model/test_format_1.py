"""A board saved in format 1 opens whole in every release. Never regenerate its files."""

import json
import tomllib
from pathlib import Path

import numpy as np

import hebbench
from hebbench.model.reading import SECTIONS
from hebbench.model.writing import board_to_text

FOLDER = Path(__file__).with_name("format_1")
FIXTURE = FOLDER / "every feature.breadboard"


def test_nothing_is_lost_on_the_way_through():
    saved = tomllib.loads(FIXTURE.read_text(encoding="utf-8"))
    assert saved.keys() == {"format", "wires", "components", *SECTIONS}
    assert tomllib.loads(board_to_text(hebbench.load(FIXTURE))) == saved


def test_its_run_resumes_goes_on_and_rewinds_as_when_it_was_saved():
    simulation = hebbench.Simulation(hebbench.load(FIXTURE))
    assert (simulation.sample, simulation.reached, simulation.notices) == (222, 250, [])
    assert [mark.name for mark in simulation.bookmarks] == ["Faster"]
    for sample, learned in json.loads((FOLDER / "weights.json").read_text()).items():
        simulation.seek(int(sample))
        for name, values in learned.items():
            np.testing.assert_allclose(simulation.now.read(name), values, rtol=0, atol=1e-9)


def test_its_claims_hold():
    assert [verdict.passed for verdict in hebbench.check(hebbench.load(FIXTURE))] == [True, True]
