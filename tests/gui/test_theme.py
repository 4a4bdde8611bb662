import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

import hebbench
from hebbench.gui import theme
from hebbench.gui.presentation import Presentation


def pixels(window):
    window.session.settle()
    image = window.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1).copy()


def each_page(window):
    bench = window.bench
    window.show_gallery()
    pictures = {"gallery": pixels(window)}
    for name, pages in {
        "lesson": (bench.probes, bench.lesson),
        "inspector": (bench.experiments, bench.inspector),
        "debugger": (bench.probes, bench.debugger),
    }.items():
        for page in (*pages, bench.canvas):
            window.go_to(page)
        pictures[name] = pixels(window)
    return pictures


def on_a_lesson(window):
    window.session.open(hebbench.example("6.5"))
    window.session.seek(100)
    window.session.select(["oja"])
    return each_page(window)


def differences(pictures, others):
    return {name: int(np.count_nonzero(pictures[name] != others[name])) for name in pictures}


def test_a_change_of_theme_leaves_no_trace_of_the_one_before(open_window):
    on_a_lesson(changed := open_window())
    theme.apply("dark")
    assert not any(differences(each_page(changed), on_a_lesson(open_window())).values())


def test_a_presentation_leaves_the_bench_as_it_was(window, qtbot):
    before = on_a_lesson(window)
    QTest.keySequence(window, "F5")
    show = window.findChild(Presentation)
    qtbot.waitUntil(show.isActiveWindow)
    assert not window.bench.isVisible()
    window.session.settle()
    QTest.keySequence(show, "Esc")
    assert window.bench.isVisible()
    window.activateWindow()
    qtbot.waitUntil(window.bench.canvas.hasFocus)
    assert differences(before, each_page(window)) == dict.fromkeys(before, 0)


def test_the_bench_can_be_called_up_beside_a_presentation(window, qtbot):
    window.session.open(hebbench.example("6.5"))
    QTest.keySequence(window, "F5")
    show = window.findChild(Presentation)
    qtbot.waitUntil(show.isActiveWindow)
    window.activateWindow()
    qtbot.waitUntil(window.bench.canvas.hasFocus)
    assert show.isVisible()


def test_closing_a_window_ends_its_presentation(window):
    QTest.keySequence(window, "F5")
    assert theme.current().scale > 1
    window.close()
    assert theme.current().scale == 1
