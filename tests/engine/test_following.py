"""What a board that cannot run for a while gets back."""

import numpy as np
import pytest

import hebbench
from boards import network
from hebbench.engine.following import Follower
from hebbench.model.sections import SavedRun


def trained(board):
    follower = Follower()
    follower.open(board)
    follower.simulation.run(100)
    return follower, follower.simulation["synapse"].weights


def unwired(board):
    board = board.copy()
    board.disconnect("data", "input")
    return board


def test_a_board_that_comes_back_as_it_was_goes_on():
    follower, weights = trained(board := network())
    follower.follow(unwired(board), {}, {}, ())
    assert follower.simulation is None
    assert follower.saved_run().sample == 100
    follower.follow(board, {}, {}, ())
    assert follower.simulation.sample == 100
    np.testing.assert_array_equal(follower.simulation["synapse"].weights, weights)


@pytest.mark.parametrize("outputs", [1, 2])
def test_of_two_sets_of_weights_the_one_that_fits_is_taken(outputs):
    follower, weights = trained(board := network())
    wider = np.array([[1.0, 2.0], [3.0, 4.0]])
    follower.follow(unwired(board), {}, {"synapse.weights": wider}, ())
    follower.follow(network(outputs=outputs, step_size=0.02), {}, {}, ())
    assert follower.simulation.sample == 0
    expected = weights if outputs == 1 else wider
    np.testing.assert_array_equal(follower.simulation["synapse"].weights, expected)


def test_weights_that_were_given_up_are_not_saved():
    follower, _ = trained(board := network())
    follower.follow(unwired(board), {}, {}, ["synapse"])
    assert follower.saved_run() is None


def test_a_damaged_run_does_not_inherit_the_one_before_it():
    follower, _ = trained(board := network())
    follower.follow(unwired(board), {}, {}, ())
    damaged = network()
    damaged.run = SavedRun(5, state={"synapse.weights": "none"})
    with pytest.raises(hebbench.BoardError, match="must be numbers"):
        follower.open(damaged)
    assert follower.saved_run() is None
