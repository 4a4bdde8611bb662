"""The diagram as a figure."""

from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import replace

from PySide6.QtCore import QBuffer, QObject, QRectF, QTimer
from PySide6.QtGui import QColor, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsItem

from hebbench.engine.moment import Moment
from hebbench.model.board import Breadboard

from ..svg import portable_svg
from ..theme import LIGHT
from .diagram import Diagram

_ITEMS_A_STEP = 60


def diagram_svg(board: Breadboard, moment: Moment | None = None) -> str:
    """On white, whatever the theme. With a `moment`, the blocks show its weights and signals."""
    *_, drawing = _steps(board, moment)
    return drawing


def draw_gradually(owner: QObject, board: Breadboard, moment: Moment | None) -> "Future[str]":
    """The same over several turns of the event loop, since no other thread may have a scene."""
    steps, timer = _steps(board, moment), QTimer(owner)
    drawn: Future[str] = Future()

    def step() -> None:
        try:
            if drawing := next(steps):
                drawn.set_result(drawing)
        except Exception as error:
            drawn.set_exception(error)
        if drawn.done():
            timer.stop()
            timer.deleteLater()

    timer.timeout.connect(step)
    timer.start()
    return drawn


def _steps(board: Breadboard, moment: Moment | None) -> Iterator[str]:
    """Yields "" after each short piece of work, and at last the drawing."""
    diagram = Diagram()
    diagram.show(board, replace(LIGHT, canvas="#ffffff"))
    for count, block in enumerate(diagram.blocks.values()):
        if count % _ITEMS_A_STEP == 0:
            yield ""
        block.show_values(moment)
        block.restyle(frozen=bool(getattr(block.component, "frozen", False)))
    extent = QRectF(diagram.extent().adjusted(-24, -14, 24, 14).toAlignedRect())
    page, buffer, generator = (
        QRectF(0, 0, extent.width(), extent.height()),
        QBuffer(),
        QSvgGenerator(),
    )
    generator.setOutputDevice(buffer)
    generator.setResolution(96)
    generator.setSize(page.size().toSize())
    generator.setViewBox(page)
    generator.setTitle(board.title or "Breadboard")
    generator.setDescription("A diagram from hebbench")
    items = [*diagram.blocks.values(), *diagram.links.values(), *diagram.notes]
    items.sort(key=QGraphicsItem.zValue)  # as the scene stacks them
    for item in items:
        item.hide()
    with QPainter(generator) as painter:
        painter.fillRect(page, QColor("white"))
        for start in range(0, len(items), _ITEMS_A_STEP):
            yield ""
            for item in (batch := items[start : start + _ITEMS_A_STEP]):
                item.show()
            diagram.render(painter, page, extent)
            for item in batch:
                item.hide()
    yield ""
    yield portable_svg(buffer)
