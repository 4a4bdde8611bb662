"""The diagram as a figure."""

from dataclasses import replace

from PySide6.QtCore import QBuffer, QRectF
from PySide6.QtGui import QColor, QPainter
from PySide6.QtSvg import QSvgGenerator

from hebbench.engine.moment import Moment
from hebbench.model.board import Breadboard

from ..svg import portable_svg
from ..theme import LIGHT
from .diagram import Diagram


def diagram_svg(board: Breadboard, moment: Moment | None = None) -> str:
    """On white, whatever the theme. With a `moment`, the blocks show its weights and signals."""
    diagram = Diagram()
    diagram.show(board, replace(LIGHT, canvas="#ffffff"))
    for block in diagram.blocks.values():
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
    with QPainter(generator) as painter:
        painter.fillRect(page, QColor("white"))
        diagram.render(painter, page, extent)
    return portable_svg(buffer)
