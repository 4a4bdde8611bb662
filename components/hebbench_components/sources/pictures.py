"""Faces, and names drawn as pictures."""

import numpy as np

import hebbench_resources

from ..core import BoardError, Flag, Rows, Site, Texts
from .font import check_words, drawn
from .table import TableSource

_NAMES = ("EILEEN", "CAMERA", "HOPPER")


class Faces(TableSource):
    """Three faces of 48 x 48 pixels. Their targets are their names, drawn as pictures."""

    title = "Faces"
    keywords = "photographs portraits images pictures people"

    names = Texts("The name of each face.", default=_NAMES)
    level = Flag(True, "Take each picture's own mean brightness off it.")

    def check(self) -> None:
        if len(self.names) != len(_NAMES):
            raise BoardError(f"names: give {len(_NAMES)}, one for each face")
        check_words("names", self.names)

    def raw_rows(self, site: Site) -> Rows:
        faces = hebbench_resources.faces() / 255.0
        if self.level:
            faces -= faces.mean(axis=1, keepdims=True)
        names, shape = drawn(self.names)
        return Rows(faces, names, image_shape=(48, 48), desired_image_shape=shape)


class Names(TableSource):
    """Typed words as pictures, 7 pixels high and 5 to a letter, with ink 1 on paper −1. The
    targets are one-hot.
    """

    title = "Names"
    keywords = "words text font letters images pictures typed"

    words = Texts("The words, in the letters A to Z.", default=_NAMES)

    def check(self) -> None:
        check_words("words", self.words)

    def raw_rows(self, site: Site) -> Rows:
        pictures, shape = drawn(self.words)
        return Rows(pictures, np.eye(len(pictures)), desired_names=self.words, image_shape=shape)
