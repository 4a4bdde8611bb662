"""A point for each row of a table: the row itself, or what the present weights make of it."""

from collections.abc import Iterator

from hebbench.engine.moment import Moment
from hebbench.engine.observing import feed_of, observe
from hebbench.engine.simulation import Simulation
from hebbench.model.analysis import Analysis
from hebbench_components.core import Rows
from hebbench_components.core.expressions import dotted, parse
from hebbench_components.sources.table import TableSource

from .captions import has_classes
from .clouds import Plane, Points
from .view import Numbers

_MOST_DRAWN, _MOST_DRAWN_NUMBERS = 5_000, 400_000  # worked out afresh at each frame


def table_behind(analysis: Analysis, signal: str) -> tuple[str, Rows] | None:
    """The source and its rows, if the signal is a function of one table's row and nothing else."""
    key, _, port = (dotted(parse(signal).tree) or "").partition(".")
    if key not in analysis.sites or port not in ("input", "output"):
        return None
    feed = feed_of(analysis, [signal])
    parts = {key: analysis.components[key] for key in feed.keys}
    sources = [key for key, part in parts.items() if part.category == "Sources"]
    if not (feed.exact and len(sources) == 1 and all(part.stationary for part in parts.values())):
        return None
    source = parts[sources[0]]
    rows = source.rows(analysis.sites[sources[0]]) if isinstance(source, TableSource) else None
    return (sources[0], rows) if rows and len(rows.inputs) == feed.epoch else None


def is_drawn_whole(analysis: Analysis, signal: str) -> bool:
    if (table := table_behind(analysis, signal)) is None:
        return False
    return len(table[1].inputs) <= _MOST_DRAWN and table[1].inputs.size <= _MOST_DRAWN_NUMBERS


def present_points(simulation: Simulation, signal: str, targets: str, plane: Plane) -> Points:
    values, *desired = observe(simulation.now, [signal, targets] if targets else [signal])
    classes = desired[0].argmax(axis=1).astype(float) if desired else None
    return Points.of(plane.project(values.reshape(len(values), -1)), classes, False)


def row_numbers(moment: Moment, signal: str, plane: Plane, axes: tuple[str, str]) -> Numbers | None:
    """In the file's order, with each row's number and label. The work is done as they are read."""
    if (table := table_behind(moment.program.analysis, signal)) is None:
        return None
    source, rows = table
    desired, names = rows.desired, rows.desired_names
    is_named = desired is not None and bool(names) and rows.desired_image_shape is None
    is_classes = has_classes(rows)

    def lines() -> Iterator[list[object]]:
        in_order = moment.board.updated({f"{source}.order": "sequential"}).analysis()
        (values,) = observe(moment, [signal], analysis=in_order)
        places = plane.project(values.reshape(len(values), -1))
        for row, place in enumerate(places):
            labels: list[object] = []
            if desired is not None and is_named:
                labels = [names[desired[row].argmax()]] if is_classes else desired[row].tolist()
            number = row + 1 if rows.row_numbers is None else rows.row_numbers[row]
            yield [number, *labels, *place.tolist()]

    return Numbers(
        ["row", *(("label",) if is_classes else names if is_named else ()), *axes], lines()
    )
