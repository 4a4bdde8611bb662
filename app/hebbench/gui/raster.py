from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage


def image_bytes(image: QImage, kind: str = "PNG") -> bytes:
    buffer = QBuffer()
    image.save(buffer, kind)  # type: ignore[call-overload]
    return bytes(buffer.data().data())
