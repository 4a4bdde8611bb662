"""Where blocks stand when the file does not say, and the tidy layout. Positions are centres."""

import functools
import itertools
import math
import statistics
from collections.abc import Collection, Iterable, Mapping

import networkx as nx

from hebbench_components.core import Probe

from .board import Breadboard

Point = tuple[float, float]

COLUMN, ROW = 170, 130
BLOCK_SIZE, CHIP_SIZE = (108, 88), (124, 38)
_CHIP_DROP, _CHIP_ROW = 110, 70  # from the last row of blocks to the probes, and between those
_CLEARANCE = 14
_ASPECT = 2.5  # the canvas is wide and low


def size_of(board: Breadboard, key: str) -> tuple[int, int]:
    return CHIP_SIZE if isinstance(board[key], Probe) else BLOCK_SIZE


def positions(board: Breadboard, assumed: Mapping[str, Point] | None = None) -> dict[str, Point]:
    """A place for every block: its own, else the `assumed` one, else one near its neighbours."""
    known = {**(assumed or {}), **board.positions}
    placed = {key: known[key] for key in board.components if key in known}
    if len(placed) == len(board.components):
        return placed
    ideal = tidy(board)
    if not placed:
        return ideal
    graph: nx.Graph[str] = nx.Graph((wire.source, wire.target) for wire in board.wires)
    for key in sorted(ideal.keys() - placed.keys(), key=ideal.__getitem__):
        x, y = ideal[key]
        if anchors := [other for other in graph.adj.get(key, ()) if other in placed]:
            (now_x, now_y), (tidy_x, tidy_y) = placed[anchors[0]], ideal[anchors[0]]
            x, y = x + now_x - tidy_x, y + now_y - tidy_y
        placed[key] = free_spot(board, placed, (x, y), size_of(board, key))
    return placed


def free_spot(
    board: Breadboard, placed: Mapping[str, Point], wanted: Point, size: tuple[float, float]
) -> Point:
    """The nearest place to `wanted`, level with it or below, where that size covers no block."""
    taken = [(*point, *size_of(board, key)) for key, point in placed.items()]

    def is_free(x: float, y: float) -> bool:
        return not any(
            abs(x - other_x) < (size[0] + width) / 2 + _CLEARANCE
            and abs(y - other_y) < (size[1] + height) / 2 + _CLEARANCE
            for other_x, other_y, width, height in taken
        )

    is_chip = size == CHIP_SIZE
    sideways = (0, COLUMN, -COLUMN, 2 * COLUMN, -2 * COLUMN) if is_chip else (0,)
    drops = itertools.count(0, _CHIP_ROW if is_chip else ROW)
    spots = ((wanted[0] + across, wanted[1] + down) for down in drops for across in sideways)
    return next(spot for spot in spots if is_free(*spot))


def probe_spot(board: Breadboard, placed: Mapping[str, Point], watched: str) -> Point:
    x, y = placed[watched]
    return free_spot(board, placed, (x, y + _CHIP_DROP), CHIP_SIZE)


def tidy(board: Breadboard, keys: Collection[str] | None = None) -> dict[str, Point]:
    """Signals run left to right, each network's longest path on top and its probes nearby."""
    rank = {key: n for n, key in enumerate(board.components) if keys is None or key in keys}
    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from(rank)
    graph.add_edges_from(
        (w.source, w.target) for w in board.wires if w.source in rank and w.target in rank
    )
    groups = [sorted(group, key=rank.__getitem__) for group in nx.connected_components(graph)]
    # Probes that show expressions have no wires: they stand with the first network.
    unwired = [group for group in groups if isinstance(board[group[0]], Probe) and len(group) == 1]
    groups = [group for group in groups if group not in unwired] or [[]]
    groups[0] += itertools.chain.from_iterable(unwired)
    return _shelved([_network(board, group) for group in groups if group])


def _network(board: Breadboard, keys: list[str]) -> dict[str, Point]:
    probes = [key for key in keys if isinstance(board[key], Probe)]
    flow = _flow(board, [key for key in keys if key not in probes])
    columns = _columns(flow)
    rows, taken = _rows(flow, columns)
    placed: dict[str, Point] = {key: (columns[key] * COLUMN, rows[key] * ROW) for key in flow}

    last_column, last_row = max(columns.values(), default=0), max(rows.values(), default=0)
    watched = {
        p: [w.source for w in board.wires if w.target == p and w.source in flow] for p in probes
    }

    def middle(probe: str) -> float:
        return statistics.fmean([columns[key] for key in watched[probe]] or [last_column])

    # The canvas is low, so the gaps between rows of blocks are filled before a row is added.
    cells = itertools.product(range(last_column + 2), range(last_row + 1)) if last_row else ()
    gaps = [cell for cell in cells if cell not in taken]
    for probe in sorted(probes, key=lambda probe: not watched[probe])[: len(gaps)]:
        below = max((rows[key] for key in watched[probe]), default=last_row) + 1
        gaps.sort(key=functools.partial(math.dist, (middle(probe), below)))
        column, row = gaps.pop(0)
        placed[probe] = (column * COLUMN, row * ROW)
        probes.remove(probe)

    top = last_row * ROW + _CHIP_DROP if rows else 0
    width = max(last_column + 1, min(len(probes), 6))
    ordered = sorted(probes, key=middle)
    for line, first in enumerate(range(0, len(ordered), width)):
        chips, column = ordered[first : first + width], -1
        for index, probe in enumerate(chips):
            last_that_leaves_room = width - len(chips) + index
            column = min(max(math.ceil(middle(probe)), column + 1), last_that_leaves_room)
            placed[probe] = (column * COLUMN, top + line * _CHIP_ROW)
    return placed


def _flow(board: Breadboard, keys: list[str]) -> "nx.DiGraph[str]":
    """The wires that point rightwards: all but those that close a loop."""
    flow: nx.DiGraph[str] = nx.DiGraph()
    flow.add_nodes_from(keys)
    late = {(key, port.name) for key in keys for port in board[key].inputs if port.late}
    wires = [wire for wire in board.wires if wire.source in flow and wire.target in flow]
    for wire in sorted(wires, key=lambda wire: (wire.target, wire.target_port) in late):
        if not nx.has_path(flow, wire.target, wire.source):
            # Only main wires count towards the path that is drawn straight.
            weight = 1.0 if wire.target_port == "input" else 0.01
            known = flow.get_edge_data(wire.source, wire.target, {"weight": 0})["weight"]
            flow.add_edge(wire.source, wire.target, weight=max(weight, known))
    return flow


def _columns(flow: "nx.DiGraph[str]") -> dict[str, int]:
    columns = {key: n for n, layer in enumerate(nx.topological_generations(flow)) for key in layer}
    for key in reversed(list(columns)):
        if flow.succ[key] and not flow.pred[key]:
            columns[key] = min(columns[after] for after in flow.succ[key]) - 1
    return columns


def _rows(
    flow: "nx.DiGraph[str]", columns: Mapping[str, int]
) -> tuple[dict[str, int], set[tuple[int, int]]]:
    """Each block's row, and the cells (column, row) that blocks and straight wires take up."""
    rows: dict[str, int] = {}
    taken: set[tuple[int, int]] = set()
    rest = flow.copy()
    while rest:
        paths = [nx.dag_longest_path(rest)] if rest.number_of_edges() else [[key] for key in rest]
        for path in paths:
            span = range(columns[path[0]], columns[path[-1]] + 1)
            beside = [rows[k] for key in path for k in nx.all_neighbors(flow, key) if k in rows]
            lower = itertools.count(min(beside, default=0))
            row = next(r for r in lower if not any((column, r) in taken for column in span))
            taken.update((column, row) for column in span)
            rows |= dict.fromkeys(path, row)
            rest.remove_nodes_from(path)
    return rows, taken


def _extent(points: Iterable[Point]) -> Point:
    xs, ys = zip(*points, strict=True)
    return max(xs) + COLUMN, max(ys) + ROW


def _shelved(networks: list[dict[str, Point]]) -> dict[str, Point]:
    """Separate networks side by side, and on further shelves when they get too wide."""
    extents = [_extent(network.values()) for network in networks]
    limit = max(6 * COLUMN, math.sqrt(_ASPECT * sum(w * h for w, h in extents)))
    placed: dict[str, Point] = {}
    left = top = bottom = 0.0
    for network, (width, height) in zip(networks, extents, strict=True):
        if left and left + width > limit:
            left, top = 0.0, bottom
        placed |= {key: (left + x, top + y) for key, (x, y) in network.items()}
        left, bottom = left + width, max(bottom, top + height)
    return placed
