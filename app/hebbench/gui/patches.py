"""Setting some weights of a run that may have moved on since the user saw them."""

from typing import Any

import numpy as np

from hebbench.engine.moment import Moment
from hebbench_components.core import Floats


class Patch:
    """A matrix as last shown, with new values in some cells. It can stand for that matrix;
    but given to `Session.set` for a run's weights, it leaves the other cells as they have become.
    """

    def __init__(self, shown: Floats, cells: Any, values: Any) -> None:
        self._matrix, self._cells = np.array(shown), cells
        self._matrix[cells] = values
        self._laid = False

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self._matrix, dtype=dtype)

    def __len__(self) -> int:
        return len(self._matrix)

    def laid_on(self, moment: Moment, target: str) -> Floats:
        """Only the first time counts, so that redoing the edit gives the same weights."""
        if not self._laid and (present := moment.read(target)).shape == self._matrix.shape:
            whole = np.array(present)
            whole[self._cells] = self._matrix[self._cells]
            self._matrix = whole
        self._laid = True
        return np.array(self._matrix)
