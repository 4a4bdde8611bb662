import numpy as np

import hebbench_resources

from ..core import Choice, Floats, Rows, Site
from .table import TableSource

_SUBSETS = {
    "ten": slice(10),
    "train": slice(1200),
    "test": slice(1200, None),
    "all": slice(None),
}


class Digits(TableSource):
    """Handwritten digits of 8 x 8 pixels from 0 to 1, with their classes as one-hot targets."""

    title = "Digits"
    keywords = "handwritten images pictures UCI"

    subset = Choice(
        tuple(_SUBSETS),
        "One of each digit, 1,200 to train on, the other 597 (centred as those are), or all.",
    )

    def raw_rows(self, site: Site) -> Rows:
        images, labels = hebbench_resources.digits()
        chosen = _SUBSETS[self.subset]
        return Rows(
            images[chosen] / 16.0,
            np.eye(10)[labels[chosen]],
            desired_names=tuple("0123456789"),
            image_shape=(8, 8),
        )

    def reference_rows(self, raw: Rows) -> Floats:
        if self.subset != "test":
            return raw.inputs
        return hebbench_resources.digits()[0][_SUBSETS["train"]] / 16.0
