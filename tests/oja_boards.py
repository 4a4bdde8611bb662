"""The small boards that the tests of experiments and of the command line share."""

import numpy as np

import hebbench
from hebbench.model.sections import Claim

ROWS = np.random.default_rng(0).multivariate_normal([0, 0], [[0.6, 0.4], [0.4, 0.6]], 200)


def oja_board(source="Patterns", rule="OjaSynapse", **settings):
    board = hebbench.Breadboard(title="Oja")
    board.add("data", source, **{"patterns": ROWS} if source == "Patterns" else {})
    board.add("input", "Axon")
    board.add("oja", rule, **settings)
    board.add("output", "Axon", size=1)
    board.connect("data", "input", "oja", "output")
    return board


def with_claims(board):
    board.claims = (
        Claim("It finds e1", "angle(oja.weights, eigenvector(oja, 1)) < 5", at=3000, unit="°"),
        Claim("Its length is 1", "abs(norm(oja.weights) - 1) < 0.05", at=3000),
    )
    return board


def filled(ensemble):
    for _ in ensemble.filling():
        pass
    return ensemble


def oja_by_numpy(weights, step_size, samples, rows=ROWS):
    """The weights after each count of samples, from 0."""
    path = [np.array(weights, dtype=float).reshape(-1)]
    for n in range(samples):
        w, x = path[-1], rows[n % len(rows)]
        path.append(w + step_size * (w @ x) * (x - (w @ x) * w))
    return np.array(path)
