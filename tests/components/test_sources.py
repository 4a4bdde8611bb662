import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hebbench_resources
from components.wiring import build, gaussian, played, start, table
from hebbench import BoardError


def rows(kind, samples, port="output", seed=1, **settings):
    return played(start(data=(kind, settings), seed=seed), f"data.{port}", samples)


def rotation(degrees):
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cosine, -sine], [sine, cosine]])


def test_cloud_has_the_mean_and_covariance_asked_for():
    xs = rows("Cloud", 100_000, axes=[2, 0.5], angle=30, mean=[1, -3], points=0)
    assert_allclose(xs.mean(axis=0), [1, -3], atol=0.02)
    assert_allclose(np.cov(xs.T), rotation(30) @ np.diag([4, 0.25]) @ rotation(-30), atol=0.05)
    assert abs(np.corrcoef(xs[1:, 0], xs[:-1, 0])[0, 1]) < 0.02


def test_cloud_along_cosines():
    values = np.array([4, 2, 1, 0.5, 0.25])
    xs = rows("Cloud", 100_000, axes=values**0.5, angle=0, basis="cosines", points=0)
    axes = np.array([[np.cos(np.pi * k * (j + 0.5) / 5) for j in range(5)] for k in range(5)])
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    assert_allclose(np.cov((xs @ axes.T / values**0.5).T), np.eye(5), atol=0.02)


def test_cloud_cycles_and_drifts():
    still = rows("Cloud", 30, points=10)
    assert_array_equal(still[:10], still[20:])
    turned = [rotation(0.5 * n) @ x for n, x in enumerate(still)]
    assert_allclose(rows("Cloud", 30, points=10, drift=0.5), turned, atol=1e-14)
    assert not np.allclose(rows("Cloud", 30, points=10, seed=2), still)


def test_ellipse():
    t = 2 * np.pi * np.arange(50) / 20
    expected = np.c_[2 * np.cos(t), 0.4 * np.sin(t)] @ rotation(25).T
    assert_allclose(rows("Ellipse", 50, a=2, points=20, angle=25), expected, atol=1e-14)


@pytest.mark.parametrize(
    ("shape", "cycle"),
    [
        ("sine", np.sin(np.arange(8) * np.pi / 4)),
        ("square", [1, 1, 1, 1, -1, -1, -1, -1]),
        ("triangle", [0, 0.5, 1, 0.5, 0, -0.5, -1, -0.5]),
        ("sawtooth", [-1, -0.75, -0.5, -0.25, 0, 0.25, 0.5, 0.75]),
        ("pulse", [1, 0, 0, 0, 0, 0, 0, 0]),
        ("constant", [1] * 8),
    ],
)
def test_waveform(shape, cycle):
    found = rows("Waveform", 16, shape=shape, periods=[8, 4], amplitude=3, offset=0.5)
    expected = np.c_[np.tile(cycle, 2), np.tile(cycle[::2], 4)]
    assert_allclose(found, 0.5 + 3 * expected, atol=1e-14)


def test_waveform_noise_is_white():
    xs = rows("Waveform", 50_000, shape="noise", periods=[1, 1], amplitude=2)
    assert_allclose(np.cov(np.c_[xs[1:], xs[:-1]].T), 4 * np.eye(4), atol=0.1)


@pytest.mark.parametrize("normalize", ["none", "center", "standardize"])
def test_normalizing_leaves_a_constant_column_finite(normalize):
    xs = np.c_[3 * gaussian(9, 2) + 5, np.full(9, 0.1)]
    expected = xs if normalize == "none" else xs - xs.mean(axis=0)
    if normalize == "standardize":
        expected = expected / [*xs.std(axis=0)[:2], 1]
    assert_allclose(rows("Patterns", 9, patterns=xs, normalize=normalize), expected, atol=1e-14)


@pytest.mark.parametrize("count", [1, 2, 17, 100])
def test_shuffling_plays_each_pair_once_an_epoch(count):
    numbers = np.arange(count)[:, None]
    sim = start(data=table(numbers, -numbers, order="shuffled"))
    order = played(sim, "data", 5 * count)
    assert_array_equal(played(sim, "data.desired", 5 * count), -order)
    epochs = order.reshape(5, count)
    assert_array_equal(np.sort(epochs), np.tile(numbers.T, (5, 1)))
    assert count < 17 or len(np.unique(epochs, axis=0)) == 5


def test_test_digits_are_centred_on_the_training_mean():
    images, labels = hebbench_resources.digits()
    expected = (images[1200:] - images[:1200].mean(axis=0)) / 16
    assert_allclose(rows("Digits", 597, subset="test", normalize="center"), expected, atol=1e-14)
    assert_array_equal(rows("Digits", 597, "desired", subset="test").argmax(axis=1), labels[1200:])
    assert_array_equal(rows("Digits", 10, "desired"), np.eye(10))


def art(row, height=7):
    return ["".join("#" if v == 1 else "." for v in line) for line in row.reshape(height, -1)]


def test_names_are_drawn_and_padded():
    pictures = rows("Names", 2, words=["He", "L"])
    assert set(pictures.flat) == {-1, 1}
    assert art(pictures[0]) == [
        "#..#.####.",
        "#..#.#....",
        "#..#.#....",
        "####.###..",
        "#..#.#....",
        "#..#.#....",
        "#..#.####.",
    ]
    assert art(pictures[1]) == [*["#........."] * 6, "####......"]
    assert len(np.unique(rows("Names", 26, words=[*"ABCDEFGHIJKLMNOPQRSTUVWXYZ"]), axis=0)) == 26


def test_faces_lead_to_their_names():
    grey = hebbench_resources.faces() / 255
    assert_allclose(rows("Faces", 3), [face - face.mean() for face in grey], atol=1e-14)
    assert_array_equal(rows("Faces", 3, level=False), grey)
    assert_array_equal(rows("Faces", 3, "desired"), rows("Names", 3))
    assert rows("Names", 3).shape == (3, 7 * 30)


def test_letters():
    signs = ["----+", "---+-", "-++--", "+----", "++-+-"]
    assert_array_equal(rows("Letters", 5), [[int(s + "1") for s in code] for code in signs])
    assert_array_equal(rows("Letters", 5, "desired"), np.eye(5))


def test_digit_codes():
    def bits(*numbers):
        return [[int(b) for digit in number for b in f"{int(digit):04b}"] for number in numbers]

    settings = {"pairs": "312:25, 64:9 999:99", "count": 2}
    assert_array_equal(rows("DigitCodes", 3, **settings), bits("312", "064", "312"))
    assert_array_equal(rows("DigitCodes", 2, "desired", **settings), bits("25", "09"))


def test_a_code_can_change_in_mid_run():
    sim = start(data=("DigitCodes", {"count": 1}))
    sim.run(3)
    sim.set("data.pairs", "313:25")
    sim.run(1)
    assert sim.sample == 4
    assert_array_equal(sim["data"].output[-4:], [0, 0, 1, 1])


@pytest.mark.parametrize(
    ("kind", "mean", "variance"),
    [("normal", 0, 1), ("bipolar", 0, 1), ("bits", 0.5, 0.25), ("sparse", 0.1, 0.09)],
)
def test_random_patterns_and_targets_are_independent(kind, mean, variance):
    settings = {"count": 20_000, "size": 20, "values": kind, "targets": kind}
    xs, ds = (rows("RandomPatterns", 20_000, port, **settings) for port in ("output", "desired"))
    both = np.c_[xs[:, :3], ds[:, :3]]
    assert_allclose(both.mean(axis=0), mean, atol=0.03)
    assert_allclose(np.cov(both.T) / variance, np.eye(6), atol=0.1)
    assert kind == "normal" or len(np.unique(xs)) == 2
    assert kind != "sparse" or (xs.sum(axis=1) == 2).all()


def test_random_patterns_follow_the_seed_and_not_the_count():
    few = rows("RandomPatterns", 5, count=5)
    assert_array_equal(few, rows("RandomPatterns", 5, count=50))
    assert_array_equal(few, rows("RandomPatterns", 5, "desired", targets="same"))
    assert not np.allclose(few, rows("RandomPatterns", 5, seed=2))


def test_linear_targets():
    sim = start(
        data=("RandomPatterns", {"count": 9000, "size": 4, "targets": "linear", "noise": 0.5})
    )
    fit, error = np.linalg.lstsq(played(sim, "data", 9000), played(sim, "data.desired", 9000))[:2]
    assert_allclose(fit, 0.5, atol=0.02)
    assert_allclose(error / 9000, 0.25, atol=0.02)


def test_two_classes():
    settings = {"size": 2, "targets": "classes", "scale": [2, 0.2], "separation": 0.7}
    xs = rows("RandomPatterns", 20_000, count=20_000, **settings)
    assert_array_equal(rows("RandomPatterns", 3, "desired", **settings), [[1, 0], [0, 1], [1, 0]])
    for members, centre in (xs[::2], 0.7), (xs[1::2], -0.7):
        assert_allclose(members.mean(axis=0), [0, centre], atol=0.06)
        assert_allclose(members.std(axis=0), [2, 0.2], rtol=0.03)


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        ("Names", {"words": ["R2D2"]}, "'2' cannot be drawn"),
        ("Names", {"words": [""]}, "1 to 40 letters"),
        ("Names", {"words": []}, "words: give 1 to"),
        ("Faces", {"names": ["A"]}, "one for each face"),
        ("Letters", {"letters": "é"}, "ASCII"),
        ("DigitCodes", {"pairs": "312-25"}, "'312-25' is not two"),
        ("DigitCodes", {"pairs": " "}, "pairs: give 1 to"),
        ("RandomPatterns", {"count": 10**6, "size": 10**6}, "at most"),
        ("RandomPatterns", {"values": "sparse", "ones": 9}, "9 do not fit in 8"),
        ("RandomPatterns", {"scale": [1, 2]}, "one number, or 8"),
        ("Cloud", {"mean": [1]}, "mean: give 2 numbers"),
        ("Waveform", {"periods": [0]}, "above 0"),
        ("Patterns", {"targets": [[1]]}, "1 rows for 2 patterns"),
    ],
)
def test_bad_settings_are_refused_by_name(kind, settings, message):
    with pytest.raises(BoardError, match=message):
        build(data=(kind, settings)).require_runnable()
