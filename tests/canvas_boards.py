"""Putting a board on the canvas, and reading back what became of it."""

from boards import network

CHAIN = {"data -> input", "input -> synapse", "synapse -> output"}


def show(canvas, board=None):
    """By default data, input, synapse and output, 170 apart along y = 0."""
    canvas.session.open(board or network())
    canvas.zoom_by(1 / canvas.zoom)
    return canvas.session


def wires(canvas):
    board = canvas.session.board
    return {board.spell(wire) for wire in board.wires}


def learn(session, samples=300):
    """The weights of `synapse` after that many samples."""
    session.step(samples)
    return weights(session)


def weights(session):
    session.settle()
    return session.frame.moment.read("synapse.weights").copy()
