"""Remake the gallery's pictures: `uv run python docs/gallery_pictures.py [LESSON ...]`.

Each shows a lesson's first probe at the sample where it pauses, unless SHOTS says otherwise.
"""

import os
import sys

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PIL import Image
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QApplication

import hebbench
from hebbench.gui import tasks, theme
from hebbench.gui.panels.cards import PICTURE
from hebbench.gui.panels.course import course
from hebbench.gui.probes import ProbeGrid
from hebbench.gui.probes.sheet import Sheet
from hebbench.gui.session import Session
from hebbench_resources import gallery_picture

# The probes to put side by side, and the sample if it is not the pause.
SHOTS = {
    "6.4": ("plane", 580),
    "6.6": ("gallery", None),
    "6.7": ("confusion", None),
    "6.10": ("growth", None),
    "6.11": ("novelty", None),
    "6.12": ("code price", None),
    "6.14": ("curve", None),
    "6.15": ("mixing", None),
    "6.17": ("hebb_before hebb_after", None),
    "6.18": ("pictures", 11_994),
    "6.19": ("face name", None),
    "deflation": ("rows", None),
    "dct": ("cosine_basis", None),
    "tied": ("modes", None),
    "one-layer": ("cue recalled", None),
    "bottleneck": ("digit rebuilt", 996),
    "pseudo-inverse": ("learned", None),
    "lecture-limit": ("direction", 1499),
    "apex": ("angles", 2999),
    "novelty": ("weight", 1499),
    "whitening": ("powers", 699),
    "regression": ("few_curves", 999),
    "bcm": ("responses", None),
    "rattle": ("direction", None),
}
LAYOUT = PICTURE * 1.25  # a little larger than it is shown, so that the labels take less room
RATIO = 1.6


def draw(grid: ProbeGrid, keys: list[str], colours: theme.Theme) -> Image.Image:
    image = QImage(LAYOUT * RATIO, QImage.Format.Format_RGBX8888)
    image.setDevicePixelRatio(RATIO)
    image.fill(QColor(colours.surface))
    width = LAYOUT.width() / len(keys)
    with QPainter(image) as painter:
        for place, key in enumerate(keys):
            box = QRectF(place * width, 0, width, LAYOUT.height()).adjusted(8, 9, -8, -5)
            grid.tiles[key].view.paint(Sheet(painter, colours), box)
    size = (image.width(), image.height())
    return Image.frombytes("RGBA", size, bytes(image.constBits())).convert("RGB")


def main(ids: list[str]) -> None:
    application = QApplication([])
    theme.apply("light")
    session = Session(application)
    grid = ProbeGrid(session)
    grid.resize(1200, 800)
    grid.show()
    for id in ids or course():
        board = hebbench.example(id)
        keys, sample = SHOTS.get(id, (next(iter(board.probes)), None))
        session.open(board)
        session.seek(sample or board.pause_at)
        session.settle()
        for colours in (theme.LIGHT, theme.DARK):
            path = gallery_picture(id, dark=colours.dark)
            path.parent.mkdir(parents=True, exist_ok=True)
            picture = draw(grid, keys.split(), colours)
            picture.quantize(128, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE).save(
                path, optimize=True
            )
    tasks.cancel_all()
    session.close()


if __name__ == "__main__":
    main(sys.argv[1:])
