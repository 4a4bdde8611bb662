import numpy as np
import pytest

from components.wiring import gaussian, played, start, table

WEIGHTS, ROWS = gaussian(3, 5), gaussian(4, 5, seed=1)


def damaged(**settings):
    return start(
        "data -> owner",
        "data -> lesion",
        "owner.weights -> lesion.weights",
        data=table(ROWS),
        owner=("FullSynapse", {"weights": WEIGHTS, "frozen": True}),
        lesion=("LesionSynapse", settings),
    )


@pytest.mark.parametrize("count", [0, 4, 15, 99])
def test_it_zeroes_that_many_weights_of_a_copy(count):
    sim = damaged(count=count)
    copies = played(sim, "lesion.weights", 40)
    assert ((copies == 0).sum(axis=(1, 2)) == min(count, 15)).all()
    assert ((copies == 0) | (copies == WEIGHTS)).all()
    outputs = np.einsum("nij,nj->ni", copies, np.tile(ROWS, (10, 1)))
    np.testing.assert_allclose(played(sim, "lesion", 40), outputs, atol=1e-12)
    assert (played(sim, "owner.weights", 40) == WEIGHTS).all()


def test_damage_is_held_and_then_falls_anywhere_alike():
    lost = played(damaged(count=5, hold=2), "lesion.weights", 6000) == 0
    assert (lost[::2] == lost[1::2]).all()
    np.testing.assert_allclose(lost.mean(axis=0), 1 / 3, atol=0.04)
