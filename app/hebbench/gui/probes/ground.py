"""What lies beneath a probe's data is drawn once, and copied at each frame while it holds still."""

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QTransform

T = TypeVar("T")


class Same:
    """Equal only to that which holds the very same object: for arrays among a ground's looks."""

    def __init__(self, held: object) -> None:
        self._held = held

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Same) and other._held is self._held


class Ground:
    def __init__(self) -> None:
        self._looks: object = None
        self._image = QImage()
        self._result: Any = None
        self._beneath: Ground | None = None

    @property
    def beneath(self) -> "Ground":
        """For the part of this ground that changes still more seldom."""
        self._beneath = self._beneath or Ground()
        return self._beneath

    def lay(
        self,
        painter: QPainter,
        box: QRectF,
        blank: QColor,
        looks: object,
        draw: Callable[[QPainter], T],
    ) -> T:
        """Cover the box with what `draw` makes, calling it only if `looks` have changed."""
        # In the screen's own pixels, so that the copy is exact at a scaling of 125% too.
        to_pixels, ratio = painter.deviceTransform(), painter.device().devicePixelRatioF()
        pixels = to_pixels.mapRect(box).toAlignedRect()
        from_pixels = to_pixels.inverted()[0]
        corner = from_pixels.map(pixels.topLeft().toPointF())
        if (looks := (looks, pixels, corner, ratio)) != self._looks:
            if self._image.size() != pixels.size():
                self._image = QImage(pixels.size(), QImage.Format.Format_RGB32)
            self._image.fill(blank)
            self._image.setDevicePixelRatio(ratio)
            self._looks = None  # in case drawing fails
            with QPainter(self._image) as own:
                own.translate(-corner)
                self._result = draw(own)
            self._image.setDevicePixelRatio(1)
            self._looks = looks
        usual: QTransform = painter.worldTransform()
        painter.setWorldTransform(from_pixels, combine=True)
        painter.drawImage(pixels.topLeft(), self._image)
        painter.setWorldTransform(usual)
        result: T = self._result
        return result
