import numpy as np
import pytest

import hebbench
from hebbench.gui import theme, typesetting
from hebbench.gui.equations import Equation, RichText
from hebbench.gui.typesetting import Drawing, drawing, faults, markdown_html
from panel_driving import shown


def inked(widget):
    """The columns of pixels that differ from the background."""
    picture = widget.grab().toImage()
    pixels = np.frombuffer(picture.constBits(), np.uint32).reshape(picture.height(), -1)
    return np.flatnonzero((pixels != pixels[0, 0]).any(axis=0))


@pytest.mark.parametrize(
    "latex",
    [
        r"\left(x_j - \sum_{k \le i} y_k w_{kj}\right)",
        r"\left|\frac{\prod\limits_k y_k}{2}\right| + \sum_k w_k",
        r"\begin{cases} 1 & x > 0 \\ 0 & x \le 0 \end{cases}",
    ],
)
def test_an_equation_is_a_few_lines_tall(latex):
    assert 1 < drawing(latex).height < 4


@pytest.mark.parametrize(
    "latex", ["", r"\frac{", "{" * 500 + "x" + "}" * 500, "x" * 5000, r"\def\a{\a\a}\a"]
)
def test_bad_or_huge_latex_gives_no_picture(latex):
    assert drawing(latex) is None


@pytest.mark.parametrize("latex", [r"\overline{y^2}", r"\underline{y}", r"\boxed{\frac{a}{b}}"])
def test_every_stroke_takes_the_colour(qapp, latex):
    picture = typesetting.image(latex, colour="#ffffff")
    red, *_, alpha = np.frombuffer(picture.constBits(), np.uint8).reshape(-1, 4).T
    assert alpha.any() and np.array_equal(red, alpha)


def test_markup_links_and_images_stay_text():
    page = markdown_html("<b>x</b> <img src='a.png'> ![a](b.png) [c](d.html) <mailto:e@f> **g**")
    assert "&lt;b&gt;x&lt;/b&gt;" in page and "<strong>g</strong>" in page
    assert "<img" not in page and "<a" not in page


def test_dollars_mark_maths_but_not_prices():
    found = []
    text = "$a_1 * b_1$ costs $5 or $6.\n\n$$x\n- y$$"
    page = markdown_html(text, lambda *each: found.append(each) or "picture")
    assert found == [("a_1 * b_1", False), ("x - y", True)]
    assert "$5 or $6" in page and page.count("<img") == 2


def test_text_names_the_maths_that_cannot_be_typeset(qtbot, session):
    text = shown(qtbot, RichText(r"Here is $a^2$, then $\frac{b$, and $\lamda_1 < 2$."))
    session.settle()
    complaint = text.document.toPlainText().splitlines()[-1]
    assert complaint == (
        r"The equation “\frac{b” cannot be typeset. There is no LaTeX command \lamda."
    )


def test_every_shipped_lesson_can_be_typeset():
    for id, *_ in hebbench.examples():
        board = hebbench.example(id)
        for entry in (board.lesson, *board.lesson.steps, *board.claims):
            assert not faults(entry.text), id


def test_a_wide_equation_shrinks_to_fit(qtbot, session):
    equation = shown(qtbot, Equation("a + b + c + d + e + f + g + h + i + j + k"), (120, 40))
    qtbot.waitUntil(lambda: isinstance(equation.shown, Drawing))
    columns = inked(equation)
    assert columns[0] < 6 and 112 < columns[-1] < 120


def test_the_last_of_many_equations_is_the_one_shown(qtbot, session):
    equation = shown(qtbot, Equation(), (300, 40))
    for number in range(20):
        equation.set_latex(f"y = {number} x")
    equation.set_latex(r"\frac{")
    session.settle()
    assert not isinstance(equation.shown, Drawing)
    assert not typesetting.is_ready("y = 10 x")


def test_text_grows_as_it_narrows_and_with_the_theme(qtbot, session):
    text = shown(qtbot, RichText("The output $y = w^T x$ is a projection of the input. " * 3))
    session.settle()
    usual = text.heightForWidth(300)
    assert text.heightForWidth(150) > usual
    assert "w^T" not in text.document.toPlainText()
    theme.apply("dark", 1.5)
    session.settle()
    assert text.heightForWidth(300) > 1.4 * usual
