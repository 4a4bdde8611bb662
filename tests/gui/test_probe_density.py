"""A dense cloud's shades count the points that lie there, and no others."""

import numpy as np
import pytest
from PySide6.QtCore import QRectF

from hebbench.gui.probes.axes import Axes, Scale
from hebbench.gui.probes.density import _counts
from hebbench.gui.probes.overlays import Lens


@pytest.mark.parametrize(("size", "gain"), [(1.0, 1.0), (1.0, 5.0), (1e300, 1.0), (1e-310, 2.0)])
def test_the_counts_are_numpys_histogram(size, gain):
    x, y = Scale((-2 * size, 2 * size)), Scale((-size, 2 * size))
    x.start, x.end, y.start, y.end = 50, 170, 110, 20
    axes = Axes(x, y)
    axes.area = QRectF(50, 20, 120, 90)
    cloud = np.random.default_rng(0).normal(size=(40_000, 2))
    strays = [[np.nan, 0], [0, np.inf], [-1e308, 1e308]]
    with np.errstate(all="ignore"):
        counts = _counts(Lens(axes, gain), np.vstack([cloud * size / gain, strays]), 1.5, 60, 80)
    expected, *_ = np.histogram2d(-cloud[:, 1], cloud[:, 0], (60, 80), [(-2, 1), (-2, 2)])
    np.testing.assert_array_equal(counts, expected)
