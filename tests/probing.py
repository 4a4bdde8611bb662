"""Put probes on a board, and use them as a person would."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent
from PySide6.QtWidgets import QApplication

from hebbench.gui.probes import ProbeGrid

LEFT = Qt.MouseButton.LeftButton


def probed(board, kind, *signals, key="probe", **settings):
    board.add(key, kind, **settings)
    for signal in signals:
        board.connect(signal if "->" in signal else f"{signal} -> {key}")
    return board


def shown(qtbot, session, board, sample=0):
    grid = ProbeGrid(session)
    qtbot.addWidget(grid)
    grid.resize(830, 390)
    grid.show()
    session.open(board)
    session.seek(sample)
    drawn(session, grid)
    return grid


def drawn(session, grid):
    session.settle()
    return pixels(grid.grab().toImage())


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]


def coloured(picture, colour, tolerance=12):
    """Where the picture has this colour."""
    return np.abs(picture.astype(int) - QColor(colour).getRgb()[:3]).max(axis=-1) <= tolerance


def drag(tile, *points, modifiers=Qt.KeyboardModifier.NoModifier):
    """Press at the first point and let go at the last; one point is a click."""
    kinds = QEvent.Type
    steps = [(kinds.MouseButtonPress, points[0], LEFT, LEFT)]
    steps += [(kinds.MouseMove, point, Qt.MouseButton.NoButton, LEFT) for point in points[1:]]
    steps += [(kinds.MouseButtonRelease, points[-1], LEFT, Qt.MouseButton.NoButton)]
    for kind, point, button, held in steps:
        where = tile.display.mapToGlobal(point)
        QApplication.sendEvent(
            tile.display, QMouseEvent(kind, point, where, button, held, modifiers)
        )


def at(tile, x, y):
    """The pixel of a place on a tile's axes."""
    axes = tile.view.axes
    return QPointF(axes.x.at(float(x)), axes.y.at(float(y)))


def choose(menu, title):
    (action,) = [action for action in menu.actions() if action.text() == title]
    action.trigger()
