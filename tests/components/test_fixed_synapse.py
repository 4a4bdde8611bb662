import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from components.wiring import gaussian, played, start, table
from hebbench import BoardError

XS = gaussian(40, 9) @ gaussian(9, 9, seed=1)


def fixed(method, xs=XS, ds=(), outputs=0):
    return start(
        "data -> s -> out",
        *["data.desired -> s.desired"] * bool(len(ds)),
        data=table(xs, ds),
        s=("FixedSynapse", {"method": method}),
        out=("Axon", {"size": outputs}),
    )


def test_pca_is_the_svd_and_a_transpose_rebuilds_from_it():
    sim = start(
        "data -> s -> code -> back",
        "s.weights -> back.weights",
        data=table(XS),
        s="FixedSynapse",
        code=("Axon", {"size": 3}),
        back="TransposeSynapse",
    )
    u, s, v = np.linalg.svd(XS, full_matrices=False)
    assert_allclose(np.abs(sim["s"].weights @ v[:3].T), np.eye(3), atol=1e-10)
    assert_allclose(played(sim, "back", 40), (u * s)[:, :3] @ v[:3], atol=1e-10)


def cosine(k, size):
    wave = np.cos(np.pi * k * (2 * np.arange(size) + 1) / (2 * size))
    return wave / np.linalg.norm(wave)


@pytest.mark.parametrize(
    ("method", "terms"),
    [
        ("dct", [cosine(k, 9) for k in (4, 0, 7)]),
        (
            "dct-2d",
            [np.outer(cosine(r, 3), cosine(c, 3)).flat for r, c in [(2, 1), (0, 2), (1, 1)]],
        ),
    ],
)
def test_dct_keeps_the_strongest_terms(method, terms):
    terms = np.array(terms)
    xs = (gaussian(40, 3) * [9, 3, 1]) @ terms
    assert_allclose(fixed(method, xs, outputs=2)["s"].weights, terms[:2], atol=1e-12)


def test_gram_schmidt_gives_the_q_of_qr_in_order():
    q, r = np.linalg.qr(XS[:6].T)
    assert_allclose(played(fixed("gram-schmidt", XS[:6]), "out", 6), (q * np.sign(np.diag(r))).T)


def test_gram_schmidt_survives_dependent_patterns():
    xs = np.array([XS[0], 2 * XS[0], 0 * XS[0], XS[1]])
    outputs = played(fixed("gram-schmidt", xs), "out", 4)
    assert_allclose(outputs[0] @ outputs[3], 0, atol=1e-12)
    assert_allclose(np.linalg.norm(outputs[3]), 1)


@pytest.mark.parametrize("count", [4, 9, 40])
def test_pseudo_inverse(count):
    ds = gaussian(count, 12, seed=5)
    expected = ds.T @ np.linalg.pinv(XS[:count].T)
    assert_allclose(fixed("pseudo-inverse", XS[:count], ds)["s"].weights, expected, atol=1e-9)


def test_it_never_learns_but_follows_its_method():
    sim = fixed("pca", outputs=2)
    before = sim["s"].weights
    sim.run(100)
    sim.randomize()
    assert_array_equal(sim["s"].weights, before)
    assert list(sim.board["s"].parameters) == ["method"]
    sim.set("s.method", "dct")
    assert sim.sample == 100
    assert_array_equal(sim["s"].weights, fixed("dct", outputs=2)["s"].weights)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "pca", "outputs": 10}, "only 9 axes"),
        ({"method": "dct-2d", "xs": XS[:, :8]}, "no square picture"),
        ({"method": "pseudo-inverse"}, "needs targets"),
        ({"method": "pca", "xs": np.ones((1, 3001))}, "3,000 inputs at most"),
        ({"method": "pca", "xs": XS * 1e200}, "too large"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(BoardError, match=message):
        fixed(**arguments)
