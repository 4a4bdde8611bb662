"""The lab report as one HTML page that needs no other file and runs nothing."""

import base64
import datetime
import importlib.metadata
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from hebbench.engine.runner import Frame
from hebbench.experiments.claims import Verdict
from hebbench.model.board import Breadboard
from hebbench_components.core import Component

from ..probes.export import column_names
from ..typesetting import markdown_html, svg_source

_MOST_NUMBERS = 200
_MOST_EDITS = 50
_MOST_ACROSS = 8
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1b2430; max-width: 60em; margin: 2em auto;
       padding: 0 1em; }
h1 { margin-bottom: 0; }
h2 { border-bottom: 1px solid #cfd6df; margin-top: 1.8em; }
table { border-collapse: collapse; }
th, td { text-align: left; vertical-align: top; padding: .25em 1.4em .25em 0;
         border-bottom: 1px solid #e6eaef; }
.numbers td + td, .numbers th + th { text-align: right; font-variant-numeric: tabular-nums; }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(22em, 1fr)); gap: 1em; }
figure { margin: 0; break-inside: avoid; max-width: 36em; }
td img { vertical-align: middle; }
figure img, .diagram { max-width: 100%; }
figcaption, .muted { color: #5b6776; }
.holds { color: #00795a; } .fails { color: #c22f2f; }
"""


def report_page(
    name: str,
    board: Breadboard,
    frame: Frame,
    diagram: str,
    figures: Mapping[str, bytes],
    verdicts: Sequence[Verdict],
) -> str:
    title = escape(board.title or name)
    version = importlib.metadata.version("hebbench")
    facts = f"Sample {frame.sample:,} · seed {board.seed} · {datetime.date.today()}"
    drawing = _data("svg+xml", diagram.encode())
    sections = {
        "The idea": markdown_html(board.lesson.text),
        "Diagram": f'<img class="diagram" alt="Diagram" src="{drawing}">',
        "Settings": _settings(board),
        "Changes during the run": _changes(board, frame),
        "Figures": _figures(board, frame, figures),
        "Weights": _weights(board, frame),
        "Claims": _claims(verdicts),
    }
    body = "\n".join(f"<h2>{heading}</h2>\n{part}" for heading, part in sections.items() if part)
    return (
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        f"<title>{title}</title><style>{_STYLE}</style></head><body>\n<h1>{title}</h1>\n"
        f'<p class="muted">{facts} · hebbench {version}</p>\n{body}\n</body></html>\n'
    )


def _data(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _table(headings: Iterable[str], rows: Iterable[Iterable[str]], kind: str = "") -> str:
    """The cells are HTML already."""
    lines = ["".join(f"<td>{cell}</td>" for cell in row) for row in rows]
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "\n".join(f"<tr>{line}</tr>" for line in (head, *lines) if line)
    return f'<table class="{kind}">\n{body}</table>' if lines else ""


def _spelled(value: Any, setting: str) -> str:
    if setting.rpartition(".")[2] == "path":  # its folders may name the user
        return escape(PureWindowsPath(value).name)
    if isinstance(value, np.ndarray | list):
        array = np.asarray(value)
        if array.size > 12:
            return f"{' × '.join(map(str, array.shape))} values"
        value = array.round(6).tolist() if array.dtype.kind == "f" else array.tolist()
    return escape(", ".join(map(str, value)) if isinstance(value, tuple) else str(value))


def _settings(board: Breadboard) -> str:
    def row(key: str, component: Component) -> tuple[str, ...]:
        shown = {"step_size", *component.settings}
        settings = (
            f"{escape(name)} = {_spelled(component.value(name), name)}"
            for name in component.parameters
            if name in shown
        )
        latex = component.typeset(board.analysis().sites.get(key))
        source = svg_source(latex, False)
        equation = f'<img alt="{escape(latex)}" src="{source}">' if source else ""
        listed = "<br>".join(settings) or '<span class="muted">The defaults</span>'
        return escape(board.label(key)), escape(component.title), listed, equation

    rows = (row(key, board[key]) for key in board.analysis().order)
    return _table(("Block", "Type", "Settings", "Equation"), rows)


def _changes(board: Breadboard, frame: Frame) -> str:
    rows = [(phase.at, phase.set, phase.label) for phase in board.phases if not phase.only_paces]
    rows += [(e.at, e.set, "New random weights" if e.randomize else "") for e in frame.edits]
    cells = [
        (
            f"{at:,}",
            "<br>".join(
                filter(
                    None,
                    [escape(words), *(f"{escape(t)} = {_spelled(v, t)}" for t, v in new.items())],
                )
            ),
        )
        for at, new, words in sorted(rows, key=lambda row: row[0])
        if at <= frame.sample
    ]
    if len(cells) > _MOST_EDITS:
        cells[_MOST_EDITS:] = [("…", f"and {len(cells) - _MOST_EDITS:,} more")]
    if frame.diverged:
        cells.append((f"{frame.diverged.sample:,}", escape(str(frame.diverged))))
    return _table(("At sample", "Change"), cells)


def _figures(board: Breadboard, frame: Frame, figures: Mapping[str, bytes]) -> str:
    shown = [
        f'<figure><img alt="{escape(board.label(key))}" src="{_data("png", picture)}">'
        f"<figcaption>Figure {number}. {escape(board.label(key))}, at sample {frame.sample:,}."
        "</figcaption></figure>"
        for number, (key, picture) in enumerate(figures.items(), 1)
    ]
    return f'<div class="figures">{"".join(shown)}</div>' if shown else ""


def _weights(board: Breadboard, frame: Frame) -> str:
    parts = []
    for target, values in (frame.moment.learned() if frame.moment else {}).items():
        key, _, name = target.partition(".")
        if frame.moment and 0 < values.size <= _MOST_NUMBERS:
            matrix, analysis = np.atleast_2d(values), frame.moment.program.analysis
            across = column_names(analysis, key, matrix.shape[1]) if name == "weights" else ()
            across = across or tuple(str(column + 1) for column in range(matrix.shape[1]))
            down = tuple(
                f"output {row + 1}" if name == "weights" else name for row in range(len(matrix))
            )
            if len(across) > _MOST_ACROSS >= len(down):
                matrix, across, down = matrix.T, down, across
            form = ".5f" if 0.01 <= np.abs(matrix).max() < 1e4 else ".4e"  # so that points line up
            rows = (
                [escape(title), *(f"{value:{form}}".replace("-", "−") for value in row)]
                for title, row in zip(down, matrix, strict=True)
            )
            parts += [
                f"<h3>{escape(board.label(key))}: {name}</h3>",
                _table(("", *across), rows, "numbers"),
            ]
    return "\n".join(parts)


def _claims(verdicts: Sequence[Verdict]) -> str:
    def row(verdict: Verdict) -> tuple[str, ...]:
        result = "holds" if verdict.passed else "fails"
        return (
            escape(verdict.claim.text),
            escape(verdict.figure_text or verdict.note),
            f'<b class="{result}">{result}</b>',
        )

    method = "<p class='muted'>Each is judged on a fresh run of these settings from sample 0.</p>"
    table = _table(("Claim", "Measured", "Result"), map(row, verdicts))
    return table and table + method
