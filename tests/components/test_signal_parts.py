"""Axons, the criterion, and the parts that route, delay and corrupt signals."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from components.wiring import gaussian, played, start, table

XS, DS = 2 * gaussian(20, 11), gaussian(20, 11, seed=1)


def through(kind, xs=XS, samples=None, **settings):
    sim = start("data -> part", data=table(xs), part=(kind, settings))
    return played(sim, "part", samples or len(xs))


@pytest.mark.parametrize(
    ("kind", "settings", "expected"),
    [
        ("Axon", {}, XS),
        ("TanhAxon", {}, np.tanh(XS)),
        ("SigmoidAxon", {}, 0.5 + 0.5 * np.tanh(XS / 2)),
        ("ThresholdAxon", {"threshold": 0.3, "low": -1}, np.where(XS > 0.3, 1, -1)),
        ("WinnerTakeAllAxon", {}, np.eye(11)[XS.argmax(axis=1)]),
        ("Mask", {"first": 2, "count": 3}, XS * [1, 1, 0, 0, 0, 1, 1, 1, 1, 1, 1]),
        ("Mask", {"first": 10, "count": 99}, np.c_[XS[:, :10], np.zeros(20)]),
        ("Mask", {"active": False}, XS),
        ("Sum", {}, XS),
        ("Noise", {"sd": 0}, XS),
        ("Delay", {}, np.r_[np.zeros((1, 11)), XS[:-1]]),
    ],
)
def test_output(kind, settings, expected):
    assert_allclose(through(kind, **settings), expected, rtol=0, atol=1e-14)


def test_squashing_is_right_at_the_extremes():
    xs = np.array([[-1e300, -800, -20, -1e-9, 0, 1e-300, 1e-4, 20, 800, 1e300]])
    assert_allclose(through("TanhAxon", xs), np.tanh(xs), rtol=1e-13)
    assert_allclose(through("SigmoidAxon", xs), 0.5 + 0.5 * np.tanh(xs / 2), atol=1e-15)


def test_ties():
    assert_array_equal(through("ThresholdAxon", [[0.5, 0.5001]]), [[0, 1]])
    assert_array_equal(through("WinnerTakeAllAxon", [[1, 2, 2]]), [[0, 1, 0]])


def test_an_axon_sums_its_wires_and_its_bias():
    sim = start(
        "data -> part",
        "data.desired -> part",
        data=table(XS, DS),
        part=("TanhAxon", {"bias": True}),
    )
    sim.set("part.biases", DS[:1])
    assert_allclose(played(sim, "part", 20), np.tanh(XS + DS + DS[0]), atol=1e-14)


def test_criterion():
    sim = start(
        "data -> cost", "data.desired -> cost.desired", data=table(XS, DS), cost="L2Criterion"
    )
    assert_array_equal(played(sim, "cost.error", 20), DS - XS)
    assert_allclose(played(sim, "cost.cost", 20)[:, 0], 0.5 * ((DS - XS) ** 2).sum(axis=1))


def test_sum_subtracts_every_wire_at_minus():
    wires = "data -> sum", "data.desired -> sum.minus", "data -> squash -> sum.minus"
    sim = start(*wires, data=table(XS, DS), squash="TanhAxon", sum="Sum")
    assert_allclose(played(sim, "sum", 20), XS - DS - np.tanh(XS), atol=1e-14)


def test_switch_and_mask_change_in_mid_run():
    sim = start(
        "data -> switch -> mask",
        "data.desired -> switch.second",
        data=table(XS, DS),
        switch="Switch",
        mask=("Mask", {"active": False, "count": 11}),
    )
    sim.run(5)
    sim.set("switch.use", "second")
    sim.run(5)
    sim.set("mask.active", True)
    assert_array_equal(played(sim, "mask", 20), np.r_[XS[:5], DS[5:10], np.zeros((10, 11))])


def test_noise_is_white_and_gaussian():
    noise = through("Noise", [[1.0, -2.0]], 100_000, sd=0.5) - [1, -2]
    assert_allclose(np.cov(np.c_[noise[1:], noise[:-1]].T), 0.25 * np.eye(4), atol=0.005)
    assert_allclose(noise.mean(), 0, atol=0.005)
    assert_allclose(np.mean(np.abs(noise) > 1), 0.0455, atol=0.002)


def test_delay_line_holds_the_newest_first():
    padded = np.r_[np.zeros((2, 11)), XS]
    assert_array_equal(through("DelayLine", taps=3), np.c_[padded[2:], padded[1:-1], padded[:-2]])


def test_a_loop_through_two_delays():
    sim = start(
        "data -> total -> first -> second -> total",
        data=table(XS),
        total="Axon",
        second="Delay",
        first="Delay",
    )
    assert_allclose(played(sim, "total", 20)[::2], np.cumsum(XS[::2], axis=0), atol=1e-13)
