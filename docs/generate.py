"""Write the pages that follow from the code and the lessons: `python docs/generate.py`."""

import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import hebbench
from hebbench.model.examples import examples
from hebbench_components import CATEGORIES, component_types
from hebbench_components.core import Choice, Component, Integer, Number, Parameter
from hebbench_components.core.expressions import HELP, THEORY
from hebbench_components.core.functions import SCALAR_FUNCTIONS
from hebbench_components.core.rules import TERMS
from hebbench_components.synapses.base import Synapse

FOLDER = Path(__file__).resolve().parent
NOTICE = "<!-- Written by docs/generate.py. Change the source and run it again. -->"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["-"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines
    )


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def spelled(value: Any) -> str:
    """As a file spells it."""
    return json.dumps(value, ensure_ascii=False, default=lambda a: a.tolist() if a.size else [])


def setting(name: str, parameter: Parameter[Any]) -> list[str]:
    words = parameter.help
    if isinstance(parameter, Choice):
        words += f" One of {listed(parameter.options)}."
    if isinstance(parameter, Integer) and parameter.zero_means:
        words += f" 0: {parameter.zero_means}."
    if isinstance(parameter, Number) and np.isfinite(parameter.least):
        most = f" and at most {parameter.most:g}" if np.isfinite(parameter.most) else ""
        words += f" At least {parameter.least:g}{most}."
    return [f"`{name}`", f"`{spelled(parameter.default)}`", words]


def settings_table(parameters: dict[str, Parameter[Any]]) -> str:
    return table(("Setting", "Default", "Meaning"), itertools.starmap(setting, parameters.items()))


def shared_settings(kinds: Sequence[type[Component]]) -> dict[str, Parameter[Any]]:
    """Those that most of the kinds inherit unchanged, so that they are explained once."""
    owned = [item for kind in kinds for item in kind.declared.items()]
    return {name: p for name, p in owned if owned.count((name, p)) > max(1, len(kinds) / 2)}


def component_entry(kind: type[Component], shared: dict[str, Parameter[Any]]) -> Iterator[str]:
    component = kind()
    yield f"### {kind.__name__}"
    yield f"**{kind.title}.** {kind.summary()}"
    if equation := component.typeset():
        yield f"$${equation}$$"
    facts = [f"- In, `{port.name}`: {port.help}" for port in kind.inputs]
    facts += [f"- Out, `{port.name}`: {port.help}" for port in kind.outputs]
    ports = {port.name for port in kind.outputs}
    if ports and (signals := [name for name in kind.signals if name not in ports]):
        facts.append(f"- Probes can also read, where present: {listed(signals)}.")
    if isinstance(component, Synapse) and not component.is_fitted:
        facts.append(f"- Rule: `{component.active_rule().text}`")
    inherited = [name for name, p in kind.declared.items() if shared.get(name) is p]
    if inherited:
        facts.append(f"- Shared settings: {listed(inherited)}.")
    yield "\n".join(facts)
    if own := {name: p for name, p in kind.declared.items() if name not in inherited}:
        yield settings_table(own)


def components_page() -> Iterator[str]:
    shipped = [k for k in component_types().values() if k.__module__.startswith("hebbench_comp")]
    groups = {name: [k for k in shipped if k.category == name] for name in CATEGORIES}
    yield "# Components"
    yield (
        "Every block of the palette, under the `type` that [files](file-format.md) give it. A wire "
        "that names no port uses the first. Weights have a row for each output, so $y = W x$. "
        "You can [add your own](own-components.md)."
    )
    yield table(
        ("Category", "Types"),
        (
            (name, ", ".join(f"[{k.__name__}](#{k.__name__.lower()})" for k in kinds))
            for name, kinds in groups.items()
        ),
    )
    for name, kinds in groups.items():
        yield f"## {name}"
        if shared := shared_settings(kinds):
            yield "Most of them share these settings."
            yield settings_table(shared)
        for kind in kinds:
            yield from component_entry(kind, shared)


def lessons_page() -> Iterator[str]:
    yield "# Lessons"
    yield (
        "Open one from the gallery, or by its id: `hebbench 6.5`. `hebbench check 6.5` judges its "
        "claims with no window, and `hebbench check --all` those of every lesson. To make your "
        "own, see [Writing lessons](writing-lessons.md)."
    )
    yield (
        "Numbered lessons and sections are those of chapter 6 of Principe, Euliano and Lefebvre, "
        "*Neural and Adaptive Systems*. Lecture 59 is from Garani's course *Neural Networks for "
        "Signal Processing I* (IISc). The words, and most of the data and settings, are our own. "
        "Where a source is loose or wrong, the lesson teaches what the simulation bears out."
    )
    rows = []
    for example in examples():
        board = hebbench.load(example.path)
        title = f"[{board.title}](../breadboards/hebbench_breadboards/{example.path.name})"
        rows.append((f"`{example.id}`", title, board.lesson.summary, board.lesson.section))
    yield table(("Id", "Lesson", "What it shows", "Section"), rows)


EXPRESSIONS = """\
# Expressions

One language serves probes, breakpoints, watches, measures and claims. An expression is worked out
from the state at one sample. It is arithmetic only: anything else is refused with its position,
and no text is ever run as code.

```
norm(oja.weights) > 10
angle(oja.weights[0], eigenvector(oja, 1))
argmax(output) != argmax(data.desired)
```

## Names

| Name | Value |
|-|-|
| `oja` | The output of the component with that key |
| `oja.weights`, `oja.input`, `data.desired` | A port, signal or state: see [components](components.md) |
| `noise.sd` | A numeric setting |
| `data.rows`, `data.desired_rows`, `data.mean` | A table source's patterns and targets, a row each, and the mean taken from them |
| `data.directions` | A Cloud's axes before turning, a row each, as long as their standard deviations |
| `sample` | The number of samples played |
| `pi`, `true`, `false` | 3.14159..., 1 and 0 |

Claims and measures can also name the board's measures.

## Operators

| Written | Meaning |
|-|-|
| `+ - * / ** % //` | Entry by entry. A vector combines with each row of a matrix. |
| `A @ x`, `A.T` | The matrix product and the transpose |
| `< <= > >= == !=`, `and or not` | 1 where true, 0 where false. `0 < a < 1` is allowed. |
| `[1, 2]`, `[[1, 2], [3, 4]]` | A vector; a matrix by rows |
| `a[0]`, `A[1, 2]`, `A[:2]`, `A[:, -1]` | Entries and ranges, counted from 0; a range stops before its end |

A signal of one value is still a vector, and one neuron's weights are a matrix of one row. What has
no value, such as the angle of a row of zeros, is NaN."""  # noqa: E501

RULES = """\
## Learning rules

A `FormulaSynapse`'s `rule` is the change of one weight, from input $j$ to output $i$. It may use
numbers, `+ - * / **`, the terms below, the names in its `constants` (each gets a slider) and these
functions: {functions}. Here `min` and `max` take two numbers."""

AVERAGES = """\
A running average starts at 0, and after each update moves `1 / averaging` of the way to the new
value. The lessons `covariance` and `bcm` are built with them.

A constant cannot be called `lambda`, or by another of Python's reserved words; `λ` will do."""


def functions_table(names: Iterable[str]) -> str:
    def row(name: str) -> tuple[str, str]:
        forms = [form.partition(": ") for form in HELP[name].split("; ")]
        return listed(form[0] for form in forms), "; ".join(form[2] for form in forms)

    return table(("Function", "Value"), map(row, names))


def expressions_page() -> Iterator[str]:
    yield EXPRESSIONS
    yield "## Functions"
    yield functions_table(name for name in HELP if name not in THEORY)
    yield "## Theory"
    yield (
        "These describe $R = E[x x^T]$ of a signal, or of what enters a component, with the mean "
        "left in. They are exact for data that repeat, and estimated from many samples otherwise "
        "(also for a generated epoch of over four million samples). "
        "Weights upstream are taken as they were at the last edit or phase."
    )
    yield functions_table(THEORY)
    yield RULES.format(functions=listed(SCALAR_FUNCTIONS))
    terms = ((f"`{name}`", f"${term.latex}$", term.help) for name, term in TERMS.items())
    yield table(("Term", "Symbol", "Meaning"), terms)
    yield AVERAGES


def pages() -> dict[Path, str]:
    made = {"components": components_page, "lessons": lessons_page, "expressions": expressions_page}
    return {
        FOLDER / f"{name}.md": "\n\n".join([NOTICE, *page()]) + "\n" for name, page in made.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
