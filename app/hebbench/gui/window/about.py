"""The Help menu's pages."""

import importlib.metadata

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QScrollArea, QVBoxLayout, QWidget

import hebbench_resources
from hebbench_components.core.expressions import HELP
from hebbench_components.core.rules import TERMS

from ..equations import RichText

_FIRST_STEPS = """
### Watch a lesson
Pick one in the gallery and press **Run**, or the space bar. The Lesson tab says what to look
for and what to try. Drag the timeline to go back to any sample.

### PCA of your own data
Drop a CSV file or a spreadsheet on the window, or choose **File > New from Data**. Check the
preview, accept it, and press **Run**.

### Build a network
Drag a source, an Axon, a synapse and another Axon from the palette. Drag from each block's
right-hand port to the next block to wire them. Right-click a block or a wire to probe it.
An unfinished block says what it needs.

### Ask why
Click a weight in a Hinton diagram or a matrix. The Debug tab works through its update with this
sample's numbers, and stops the run where a condition comes true.

### Take it away
Each probe's menu exports its figure and its numbers. **File > Export** makes a lab report or an
animation. **View > Present** fills a projector.

**Help > Search Commands** lists every command with its keys.
"""


def first_steps(parent: QWidget) -> None:
    _show(parent, "First steps", _FIRST_STEPS)


def expressions(parent: QWidget) -> None:
    functions = [text.partition(": ") for text in HELP.values()]
    lines = [
        "### Expressions",
        "Breakpoints, watches, probes and claims take arithmetic (`+ - * / ** @`), comparisons, "
        "`and`, `or`, `not` and indices over any signal, such as `norm(oja.weights) > 10`.\n",
        *(f"- `{call}`: {words}" for call, _, words in functions),
        "\n### Terms of a learning rule",
        "A formula gives the change of the weight from input j to output i.\n",
        *(f"- `{name}`: {term.help}" for name, term in TERMS.items()),
    ]
    _show(parent, "Expressions and formulas", "\n".join(lines))


def about(parent: QWidget) -> None:
    version = importlib.metadata.version("hebbench")
    notices = hebbench_resources.notices().replace("\n#", "\n###").replace("#", "###", 1)
    text = f"## hebbench {version}\nA block-diagram simulator for Hebbian learning and PCA.\n\n"
    _show(parent, "About hebbench", text + notices)


def _show(parent: QWidget, title: str, markdown: str) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    page = QScrollArea(widgetResizable=True)
    page.setAccessibleName(title)
    page.setWidget(RichText(markdown))
    QVBoxLayout(dialog).addWidget(page)
    dialog.resize(620, 540)
    dialog.show()
