import numpy as np
import pytest
from numpy.testing import assert_allclose

from components.wiring import build, gaussian, start, table
from hebbench import BoardError
from hebbench_components.core.expressions import HELP, Constants, parse
from hebbench_components.core.rules import parse_rule
from hebbench_components.core.syntax import ExpressionError

a, b, A = gaussian(4, seed=1), gaussian(4, seed=2), gaussian(3, 4, seed=3)
norm = np.linalg.norm
VALUES = {
    **{
        f"{f}(a)": getattr(np, f)(a)
        for f in ["abs", "sign", "exp", "sin", "cos", "tanh", "floor", "round"]
    },
    **{f"{f}(a**2)": getattr(np, f)(a**2) for f in ("sqrt", "log", "log10")},
    **{f"{f}(A)": getattr(np, f)(A) for f in ("min", "max", "sum", "mean", "argmax")},
    "min(a, b) + max(a, 0)": np.minimum(a, b) + np.maximum(a, 0),
    "-2**2 + 7 % 4 − 7 // 2 × pi": -4 + 3 - 3 * np.pi,
    "[0 < 1 < 2, 0 < 2 < 1, not true or 1 == 1 and 2 != 2]": [1, 0, 0],
    "[all(a > -9), all(a > 0), any(a > 0)]": [1, 0, 1],
    "where(a > 0, a, b)": np.where(a > 0, a, b),
    "A * a - 1": A * a - 1,
    "A @ a": A @ a,
    "a @ A.T @ A @ b": a @ A.T @ A @ b,
    "A[1:, -1] + A[0][argmax(a)]": A[1:, -1] + A[0, a.argmax()],
    "[norm(A), rms(A)]": [norm(A), np.sqrt(np.mean(A**2))],
    "norm([3e200, 4e200]) / 1e200": 5,
    "row_norms(A) + row_sums(A)": norm(A, axis=1) + A.sum(axis=1),
    "unit(A)": A / norm(A, axis=1, keepdims=True),
    "dot(A, a)": A @ a,
    "outer(a, b)": np.outer(a, b),
    "angle([[1, 0], [-1, -1], [0, 2]], [1, 0])": [0, 45, 90],
    "span_angle([[1, 0, 0], [1, 1, 0]], [[0, 1, 0], [1, 0, 1]])": 45,
    "diag(A @ A.T + identity(3))": (A**2).sum(axis=1) + 1,
    "indices(4) * a": np.arange(4) * a,
    "pinv(A)": A.T @ np.linalg.inv(A @ A.T),
    "spectrum(A @ A.T)": np.linalg.svd(A)[1] ** 2,
    "nearest(a, A)": norm(A - a, axis=1).argmin(),
    "reshape(A, 2, 6)": A.reshape(2, 6),
}


def evaluate(text):
    return parse(text).evaluate(Constants({"a": a, "b": b, "A": A}))[0]


@pytest.mark.parametrize("text", VALUES)
def test_value(text):
    assert np.shape(evaluate(text)) == np.shape(VALUES[text])
    assert_allclose(evaluate(text), VALUES[text], atol=1e-12)


def test_a_block_of_samples_equals_one_at_a_time():
    sim = start("data -> s", data=table(A), s=("SangerSynapse", {"weights": A[:2]}))
    text = "(s.weights.T @ s)[argmax(data)] * s.weights - previous(s.weights) * (sample % 3)"
    weights, ys, xs = (sim.trace(name, 0, 40) for name in ("s.weights", "s", "data"))
    expected = [
        (weights[n].T @ ys[n])[xs[n].argmax()] * weights[n] - weights[n - 1] * (n % 3)
        for n in range(5, 40)
    ]
    assert_allclose(sim.trace(text, 5, 40), expected, atol=1e-12)


def test_theory():
    xs = gaussian(30, 4) + 1
    sim = start(data=table(xs))
    _, singular, axes = np.linalg.svd(xs / np.sqrt(30))
    assert_allclose(sim.value("correlation(data)"), xs.T @ xs / 30)
    assert_allclose(sim.value("eigenvalues(data)"), singular**2)
    assert_allclose(sim.value("eigenvalue(data, 2)"), singular[1] ** 2)
    assert_allclose(np.abs(sim.value("eigenvectors(data, 2)")), np.abs(axes[:2]))
    assert_allclose(np.abs(sim.value("eigenvector(data, 4)")), np.abs(axes[3]))


def test_each_function_has_help_that_begins_with_its_name():
    assert all(text.startswith(f"{name}(") for name, text in HELP.items())


@pytest.mark.parametrize(
    ("text", "position", "cause"),
    [
        ("", 1, "empty"),
        ("1 + nrom(a)", 5, "norm"),
        ("  1 + c", 7, "nothing is called 'c'"),
        ("a ^ 2", 3, "rather than ^"),
        ("2 * (a + b", 5, "never closed"),
        ("1 + dot(a)", 5, "dot(a, b)"),
        ("1 + a[4]", 5, "from 0 to 3"),
        ("1 + a[0, 0]", 5, "too many indices"),
        ("2 * (a + A.T)", 6, "shapes"),
        ("1 + 'a'", 5, "not a number"),
        ("a # b", 3, "#"),
        ("1e999", 1, "too large"),
        ("identity(100000)", 1, "over 50,000,000"),
        ("previous(previous(a))", 10, "inside another"),
        ("open(1)", 1, "no function 'open'"),
        ("a.sum()", 1, "listed function"),
        ("a.b.c", 1, "not a signal"),
        ("[x for x in a]", 1, "not arithmetic"),
        ("lambda: 1", 1, "not arithmetic"),
        ("-" * 60 + "1", 51, "deep"),
        ("1" + "+1" * 1000, 2000, "2,000 characters"),
    ],
)
def test_expression_refusal_points_at_the_fault(text, position, cause):
    with pytest.raises(ExpressionError) as refusal:
        evaluate(text)
    assert cause in refusal.value.cause
    assert refusal.value.position == position


@pytest.mark.parametrize(
    ("text", "position", "cause"),
    [
        ("eta * y * z", 11, "'z' is not a term"),
        ("η * δ * z", 9, "'z' is not a term"),
        ("eta * y(x - w)", 7, "* is missing after 'y'"),
        ("eta y", 5, "Write * for a product"),
        ("eta * norm(w)", 7, "no function 'norm'"),
        ("eta * max(w)", 7, "max takes 2"),
        ("eta * x[0]", 7, "not arithmetic"),
        ("eta * w.T", 7, "not arithmetic"),
        ("eta * (y > 0)", 8, "not arithmetic"),
        ("eta * (y if x else w)", 8, "not arithmetic"),
        ("eta * (lambda: y)", 8, "not arithmetic"),
        ("eta * (w := 1)", 8, "not arithmetic"),
        ("eta * 'y'", 7, "not a number"),
        ("eta * print(y)", 7, "no function 'print'"),
        ("eta * np.sin(y)", 7, "only a listed function"),
        ("eta * sin(x=y)", 7, "not arithmetic"),
        ("eta * y; w", 8, "missing or extra"),
        ("eta * y^2", 8, "** rather than ^"),
    ],
)
def test_formula_refusal_points_at_the_fault(text, position, cause):
    with pytest.raises(ExpressionError) as refusal:
        parse_rule(text)
    assert cause in refusal.value.cause
    assert refusal.value.position == position
    with pytest.raises(BoardError, match=f"s.rule: at position {position}:"):
        build(s=("FormulaSynapse", {"rule": text}))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"constants": {"x": 1}}, "'x' is taken"),
        ({"constants": {"batch": 1}}, "'batch' is taken"),
        ({"rule": "eta * d * x"}, "wire a target"),
        ({"rule": "eta * delta * x"}, "L2Criterion"),
    ],
)
def test_a_formula_that_cannot_run_says_why(settings, message):
    with pytest.raises(BoardError, match=message):
        start("data -> s", data="Cloud", s=("FormulaSynapse", settings))


@pytest.mark.parametrize(
    ("formula", "latex"),
    [
        ("eta * y * (x - y * w)", r"\eta \, y_i \, \left(x_j - y_i \, w_{ij}\right)"),
        ("x - (y - w)", r"x_j - \left(y_i - w_{ij}\right)"),
        ("(-y)**2 / 2", r"\frac{{\left(-y_i\right)}^{2}}{2}"),
    ],
)
def test_typesetting_keeps_the_brackets_that_matter(formula, latex):
    assert parse_rule(formula).typeset() == r"\Delta w_{ij} = " + latex


@pytest.mark.parametrize("seed", range(1, 6))
def test_sampling_noise_does_not_flip_the_eigenvectors_of_symmetric_data(seed):
    cloud = {"axes": [2, 1.4, 1, 0.7, 0.5], "angle": 0, "basis": "cosines", "points": 20_000}
    sim = start(data=("Cloud", cloud), seed=seed)
    assert (sim.trace("dot(eigenvectors(data), unit(data.directions))", 0, 1) > 0.99).all()


def test_theory_of_fresh_samples_does_not_depend_on_when_it_is_asked_for():
    early, late = (start(data=("Cloud", {"points": 0})) for _ in range(2))
    late.run(5000)
    assert np.array_equal(early.theory("data").rows, late.theory("data").rows)
