"""Signals as pictures, each row of weights as one, and painting over an input."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from hebbench.engine.painting import Painting
from hebbench_components.core import BoardError, Floats
from hebbench_components.probes.base import Named
from hebbench_components.probes.matrices import ImageViewer

from .axes import extent
from .captions import classes_of_rows
from .cells import shaded, signed_colours
from .figures import brief
from .sheet import LEFT, RIGHT, Sheet
from .subject import Table, is_played, weights_of
from .view import NOT_PLAYED, Numbers, Switch, View

_MOST_PICTURES = 64
_INK_SOURCES = ("Digits", "Names")


class Shading(NamedTuple):
    kind: str  # "grey", "ink" or "signed"
    low: float
    high: float

    def colours(self, sheet: Sheet, pixels: Floats) -> Floats:
        size = max(abs(self.low), abs(self.high)) or 1.0
        if self.kind == "signed":
            return signed_colours(sheet, pixels / size)
        low, high = self.low / size, self.high / size
        shares = (pixels / size - low) / (high - low) if high > low else 0.5 + 0 * pixels
        return shaded(sheet, shares, ("#ffffff", "#000000")[:: 1 if self.kind == "ink" else -1])


class Picture(NamedTuple):
    name: str
    pixels: Floats
    shading: Shading
    paintable: str = ""  # the component whose output it is, if that is an input to the network
    offset: Floats | float = 0.0  # what is shown is the signal times `factor`, plus this
    factor: Floats | float = 1.0
    inks: tuple[float, float] = (0.0, 1.0)  # the lowest and the highest value in the data
    mark: str = ""  # its number or class, if it is one of several: the caption where room is short


class ImageView(View[ImageViewer]):
    hint = "Drag over an input picture to paint on it; with Shift, to rub out."
    switches = (Switch("Add Back the Mean Picture", "add_mean"),)
    pictures: list[Picture]
    boxes: tuple[QRectF, ...] = ()
    _stroke: tuple[int, Picture, QPointF] | None = None
    _data_range: tuple[Floats, bool, tuple[float, float]] | None = None

    def reshape(self) -> None:
        shapes = []
        for _, expression in self.subject.signals:
            count, size = self.size_of(expression)
            table = self.subject.picture_table(expression, size)
            shapes += [table.image_shape if table and table.image_shape else (1, 1)] * min(count, 4)
        self.aspect = min(sum(columns / rows for rows, columns in shapes) * 0.9 or 1.0, 2.4)
        self.appetite = 0.8 if len(shapes) == 1 else 1.2

    def gather(self) -> None:
        signals = self.subject.signals
        values = self.values(*(signal.expression for signal in signals))
        pairs = zip(signals, values, strict=True)
        self.pictures = [picture for pair in pairs for picture in self._pictures(*pair)]
        if self.painting and any(picture.paintable for picture in self.pictures):
            self.note = "Painted by hand, until the next step."
        elif not self.has_played and all(is_played(signal.expression) for signal in signals):
            self.note = NOT_PLAYED

    def _shape(self, size: int, table: Table | None) -> tuple[int, int] | None:
        rows, columns = self.probe.rows, self.probe.columns
        if rows or columns:
            rows, columns = rows or size // columns, columns or size // rows
            return (rows, columns) if rows * columns == size else None
        if table:
            return table.image_shape
        side = math.isqrt(size)
        return (side, side) if side > 2 and side * side == size else None

    def _pictures(self, signal: Named, value: Floats) -> list[Picture]:
        subject, probe, expression = self.subject, self.probe, signal.expression
        rows = value.reshape(-1, value.shape[-1] if value.ndim else 1)
        table = subject.picture_table(expression, rows.shape[1])
        if (
            value.ndim == 2
            and not table
            and (turned := subject.picture_table(expression, len(rows)))
        ):
            rows, table = rows.T, turned  # a decoder's pictures are its columns
        shape = self._shape(rows.shape[1], table)
        if len(rows) > 1 and not (table or probe.rows or probe.columns):
            shape = None
        if shape is None:
            shape, rows = self._shape(value.size, None) or rows.shape, rows.reshape(1, -1)
            shape = value.shape if value.ndim == 2 and len(value) > 1 else shape
            if (probe.rows or probe.columns) and not self._shape(value.size, None):
                raise BoardError(
                    f"{signal.name} has {value.size:,} values, which do not fill a "
                    "picture of these 'rows' and 'columns'."
                )
        if len(rows) > _MOST_PICTURES:
            self.note = f"The first {_MOST_PICTURES} of {len(rows):,} rows."
        rows, is_signal = rows[:_MOST_PICTURES], value.ndim == 1 and ".weights" not in expression
        offset: Floats | float = 0.0
        factor: Floats | float = 1.0
        moment = self.session.frame.moment
        if probe.add_mean and is_signal and table and table.port == "output" and moment:
            offset, factor = (moment.read(f"{table.source}.{name}") for name in ("mean", "scale"))
        shown = rows * factor + offset
        like_data = table if is_signal and not expression.endswith(".error") else None
        inks = self._range_of(like_data, offset, factor) if like_data else None
        shading = self._shading(shown, like_data, inks)
        key, _, port = expression.partition(".")
        is_input = port == "output" and key in subject.analysis.sites and not subject.synapses(key)
        stem = "" if signal.name == expression else signal.name
        stem = "row" if weights_of(expression) and len(subject.signals) == 1 else stem
        marks = classes_of_rows(expression, subject.sources, _MOST_PICTURES)
        if len(marks) != len(rows) or value.shape[-1:] != rows.shape[1:]:
            marks = [str(k + 1) for k in range(len(rows))]
        return [
            Picture(
                f"{stem} {marks[k]}".strip() if len(rows) > 1 else signal.name,
                row.reshape(shape),
                shading,
                key if is_input else "",
                offset,
                factor,
                inks or (shading.low, shading.high or 1.0),
                marks[k] if len(rows) > 1 else "",
            )
            for k, row in enumerate(shown)
        ]

    def _range_of(self, table: Table, offset: object, factor: object) -> tuple[float, float]:
        known = self._data_range
        if known is None or known[0] is not table.rows or known[1] != self.probe.add_mean:
            some = table.rows[:: 1 + table.rows.size // 200_000] * np.asarray(factor)
            ends = extent([some + np.asarray(offset)]) or (0.0, 1.0)
            known = self._data_range = (table.rows, self.probe.add_mean, ends)
        return known[2]

    def _shading(
        self, shown: Floats, data: Table | None, inks: tuple[float, float] | None
    ) -> Shading:
        kind, chosen = self.probe.colours, self.probe.range
        low, high = extent([shown, inks or ()]) or (0.0, 0.0)
        if inks and inks[0] - (room := inks[1] - inks[0]) <= low and high <= inks[1] + room:
            low, high = (
                inks  # noise and overshoot must not wash out the picture, or make it flicker
            )
        if kind == "auto" and data:
            source = self.subject.analysis.components[data.source].type_name
            kind = "ink" if source in _INK_SOURCES or data.port == "desired" else "grey"
        elif kind == "auto":
            kind = "signed"
        if chosen.size:
            low, high = chosen.tolist()
        if kind == "signed":
            high = max(abs(low), abs(high))
        return Shading(kind, -high if kind == "signed" else low, high)

    def draw(self, sheet: Sheet, box: QRectF) -> None:
        pictures, line, gap = self.pictures, sheet.line_height, 6 * sheet.scale
        has_scale = len({picture.shading for picture in pictures}) == 1 and box.height() > 6 * line
        box = box.adjusted(0, 0, 0, -(line + 2) * has_scale)
        shape = min(picture.pixels.shape[1] / picture.pixels.shape[0] for picture in pictures)
        shape = float(np.clip(shape, 0.25, 8))

        def fit(across: int, caption: float) -> float:
            height = box.height() / math.ceil(len(pictures) / across) - caption - gap / 2
            return min(height, (box.width() / across - gap) / shape)

        choices = range(1, len(pictures) + 1)
        caption = line if len(pictures) > 1 and max(fit(n, line) for n in choices) > 26 else 0
        across = max(choices, key=lambda n: fit(n, caption) * (0.75 if len(pictures) % n else 1))
        height = max(fit(across, caption), 1)
        width, step = height * shape + gap, height + caption + gap / 2
        widest = max(sheet.width(picture.name) + 2 for picture in pictures) if caption else 0
        width = min(box.width() / across, max(width, widest))
        corner = (
            box.center() - QPointF(across * width, math.ceil(len(pictures) / across) * step) / 2
        )
        boxes = []
        for place, picture in enumerate(pictures):
            left, top = corner.x() + place % across * width, corner.y() + place // across * step
            rows, columns = picture.pixels.shape
            own = float(np.clip(columns / rows, 0.1, 10))
            tall = min(height, (width - gap) / own)
            frame = QRectF(0, 0, tall * own, tall)
            frame.moveCenter(QPointF(left + width / 2, top + caption + height / 2))
            boxes.append(frame := QRectF(frame.toRect()))
            few = picture.pixels[:: 1 + rows // 1000, :: 1 + columns // 1000]
            if self.note == NOT_PLAYED:
                sheet.painter.fillRect(frame, sheet.colour("window"))
            else:
                sheet.pixels(frame, picture.shading.colours(sheet, few))
            painted = self.painting and self.painting.key == picture.paintable
            sheet.outline(frame, "accent" if painted else "border")
            if caption:
                name = picture.mark if picture.mark and widest > width else picture.name
                sheet.write(QRectF(left, frame.top() - line - 1, width, line), name)
        self.boxes = tuple(boxes)
        if has_scale:
            below = max(frame.bottom() for frame in boxes) + 3
            self._draw_scale(sheet, QRectF(box.left(), below, box.width(), line), pictures[0])

    def _draw_scale(self, sheet: Sheet, box: QRectF, picture: Picture) -> None:
        shading, half = picture.shading, min(45 * sheet.scale, box.width() / 6)
        bar = QRectF(box.center().x() - half, box.center().y() - 3, 2 * half, 7 * sheet.scale)
        share = np.linspace(0, 1, 64)[None]
        sheet.pixels(bar, shading.colours(sheet, shading.low * (1 - share) + shading.high * share))
        sheet.outline(bar)
        side = box.width() / 2 + half + 4
        low, high = extent(each.pixels for each in self.pictures) or shading[1:]
        sheet.write(
            box.adjusted(0, 0, -side, 0),
            "≤" * (low < shading.low) + brief(shading.low, 2),
            align=RIGHT,
        )
        sheet.write(
            box.adjusted(side, 0, 0, 0),
            "≥" * (high > shading.high) + brief(shading.high, 2),
            align=LEFT,
        )

    def numbers(self) -> Numbers:
        pictures = self.pictures
        return Numbers((), ([p.name, *row] for p in pictures for row in p.pixels.tolist()))

    # Painting

    def _place_at(self, at: QPointF) -> int | None:
        boxes = self.boxes[: len(self.pictures)]
        return next((place for place, box in enumerate(boxes) if box.contains(at)), None)

    def _pixel(self, place: int, at: QPointF) -> QPointF:
        box, (rows, columns) = self.boxes[place], self.pictures[place].pixels.shape
        across, down = (at.x() - box.left()) / box.width(), (at.y() - box.top()) / box.height()
        return QPointF(
            np.clip(across * columns, 0, columns - 0.01), np.clip(down * rows, 0, rows - 0.01)
        )

    def hover(self, at: QPointF | None) -> Qt.CursorShape:
        place = None if at is None else self._place_at(at)
        paints = place is not None and self.pictures[place].paintable
        return Qt.CursorShape.CrossCursor if paints else super().hover(at)

    def describe(self, at: QPointF) -> str:
        if (place := self._place_at(at)) is None:
            return ""
        picture, pixel = self.pictures[place], self._pixel(place, at)
        value = brief(picture.pixels[int(pixel.y()), int(pixel.x())], 5)
        return f"{picture.name}: {value}" + f"\n{self.hint}" * bool(picture.paintable)

    def press(self, event: QMouseEvent) -> None:
        place = self._place_at(event.position())
        if place is not None and self.pictures[place].paintable:
            self.session.pause()
            picture = self.pictures[place]._replace(pixels=self.pictures[place].pixels.copy())
            self._stroke = (place, picture, self._pixel(place, event.position()))
            self.drag(event)

    def drag(self, event: QMouseEvent) -> None:
        if self._stroke is None or self._stroke[0] >= len(self.pictures):
            return
        place, picture, start = self._stroke
        path = QLineF(start, self._pixel(place, event.position()))
        rubs = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        # The brush is dark: on a photograph that is the lowest value.
        value = picture.inks[rubs == (picture.shading.kind == "grey")]
        radius = min(picture.pixels.shape) // 20
        for share in np.linspace(0, 1, 2 + int(2 * path.length())):
            row, column = int(path.pointAt(share).y()), int(path.pointAt(share).x())
            rows, columns = (slice(max(0, k - radius), k + radius + 1) for k in (row, column))
            picture.pixels[rows, columns] = value
        self._stroke = (place, picture, path.p2())
        signal = np.nan_to_num((picture.pixels.ravel() - picture.offset) / picture.factor)
        self.easel.show(Painting(picture.paintable, signal.tobytes()))

    def release(self, event: QMouseEvent) -> None:
        self._stroke = None

    def double_click(self, event: QMouseEvent) -> bool:
        self.press(event)
        return self._stroke is not None

    def key_press(self, event: QKeyEvent) -> bool:
        wipes = event.key() == Qt.Key.Key_Escape and self.easel.painting is not None
        if wipes:
            self.easel.show(None)
        return wipes

    def offers(self) -> dict[str, Callable[[], object]]:
        return {"Wipe Off the Paint": lambda: self.easel.show(None)} if self.easel.painting else {}
