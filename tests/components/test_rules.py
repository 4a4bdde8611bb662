"""Every learning rule against a plain numpy loop that shares no code with the engine."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import hebbench_resources
from components.wiring import gaussian, played, start, table

SAMPLES = 3000
# Outputs and inputs on both sides of the widths at which kernels unroll or use vectors.
SHAPES = [(1, 1), (1, 2), (2, 3), (3, 4), (2, 5), (5, 9), (8, 64), (13, 67)]
sized = pytest.mark.parametrize(("outputs", "inputs"), SHAPES)


def agree(ours, theirs):
    assert np.isfinite(theirs).all() and np.abs(theirs).max() > 0
    assert_allclose(ours, theirs, rtol=0, atol=1e-9 * np.abs(theirs).max())


def problem(outputs, inputs):
    """Patterns of about unit length with distinct eigenvalues, targets and first weights."""
    xs = gaussian(101, inputs, seed=1) * np.linspace(1.5, 0.3, inputs) / np.sqrt(inputs)
    return xs, gaussian(101, outputs, seed=2), 0.1 * gaussian(outputs, inputs, seed=3)


def loop(change, xs, ds, w, etas, batch=1, momentum=0.0, limit=np.inf, normalise=False):
    gathered = velocity = 0.0
    for n, eta in enumerate(np.broadcast_to(etas, SAMPLES)):
        x, d = xs[n % len(xs)], ds[n % len(ds)]
        gathered = gathered + eta * change(w, x, w @ x, d)
        if (n + 1) % batch == 0:
            velocity = momentum * velocity + gathered / batch
            w, gathered = w + velocity, 0.0
        if normalise:
            w = w / np.linalg.norm(w, axis=1, keepdims=True)
        w = np.clip(w, -limit, limit)
    return w


def hebb(w, x, y, d):
    return np.outer(y, x)


def sanger(w, x, y, d):
    return np.outer(y, x) - np.tril(np.outer(y, y)) @ w


def subspace(w, x, y, d):
    return np.outer(y, x - w.T @ y)


def lms(w, x, y, d):
    return np.outer(d - y, x)


FORCED = ("data.desired -> s.desired",)
TAUGHT = ("out -> cost", "data.desired -> cost.desired")
RULES = {
    "hebb": ("HebbianSynapse", 0.002, hebb, ()),
    "anti-hebb": ("HebbianSynapse", -0.002, hebb, ()),
    "forced": ("HebbianSynapse", 0.01, lambda w, x, y, d: np.outer(d, x), FORCED),
    "normalised": ("NormalizedHebbSynapse", 0.01, hebb, ()),
    "oja": ("OjaSynapse", 0.02, subspace, ()),
    "oja by row": ("ApexSynapse", 0.02, lambda w, x, y, d: y[:, None] * (x - y[:, None] * w), ()),
    "sanger": ("SangerSynapse", 0.02, sanger, ()),
    "lms": ("FullSynapse", 0.02, lms, TAUGHT),
}


def single(kind, xs, ds, w, wires=(), parts=None, **settings):
    parts = {"cost": "L2Criterion"} if wires == TAUGHT else parts or {}
    synapse = (kind, {"weights": w, **settings})
    return start("data -> s -> out", *wires, data=table(xs, ds), s=synapse, out="Axon", **parts)


def trained(sim, key="s"):
    sim.run(SAMPLES)
    return sim[key].weights


@sized
@pytest.mark.parametrize("name", RULES)
def test_rule(name, outputs, inputs):
    kind, eta, change, wires = RULES[name]
    xs, ds, w = problem(outputs, inputs)
    sim = single(kind, xs, ds, w, wires, step_size=eta)
    agree(trained(sim), loop(change, xs, ds, w, eta, normalise=name == "normalised"))
    before = sim.trace("s.weights", SAMPLES - 1, SAMPLES)[0]
    agree(sim["out"].output, before @ xs[(SAMPLES - 1) % len(xs)])


@pytest.mark.parametrize(("outputs", "inputs"), [(1, 2), (5, 19)])
@pytest.mark.parametrize(
    "stages",
    [{"batch": 7}, {"momentum": 0.5}, {"limit": 0.12}, {"batch": 4, "momentum": 0.3, "limit": 0.2}],
    ids=str,
)
@pytest.mark.parametrize("name", RULES)
def test_batch_momentum_and_limit_follow_any_rule(name, stages, outputs, inputs):
    kind, eta, change, wires = RULES[name]
    xs, ds, w = problem(outputs, inputs)
    expected = loop(change, xs, ds, w, eta, normalise=name == "normalised", **stages)
    agree(trained(single(kind, xs, ds, w, wires, step_size=eta, **stages)), expected)


@pytest.mark.parametrize("name", RULES)
def test_frozen_weights_stay_and_still_compute(name):
    kind, eta, _, wires = RULES[name]
    xs, ds, w = problem(3, 6)
    sim = single(kind, xs, ds, w, wires, step_size=eta, frozen=True)
    assert np.array_equal(trained(sim), w)
    agree(played(sim, "out", len(xs)), xs @ w.T)


N = np.arange(SAMPLES)
PROGRESS = np.minimum(1, N / 1999)


@pytest.mark.parametrize(
    ("shape", "etas"),
    [
        ("exponential", 0.05 * (0.001 / 0.05) ** PROGRESS),
        ("linear", 0.05 + (0.001 - 0.05) * PROGRESS),
        ("inverse", 0.05 / (1 + N / 70)),
        ("constant", np.full(SAMPLES, 0.05)),
    ],
)
@pytest.mark.parametrize(("outputs", "inputs"), [(1, 2), (5, 19)])
def test_scheduler(shape, etas, outputs, inputs):
    xs, ds, w = problem(outputs, inputs)
    parts = {"anneal": ("Scheduler", {"shape": shape, "final": 0.02, "length": 2000, "tau": 70})}
    sim = single("SangerSynapse", xs, ds, w, ["anneal -> s.step_size"], parts, step_size=0.05)
    agree(trained(sim), loop(sanger, xs, ds, w, etas))
    agree(played(sim, "s.step_size", SAMPLES), etas)


@pytest.mark.parametrize("size", [1, 2, 5, 19])
def test_whitening(size):
    xs, ds, _ = problem(size, size)
    sim = single("WhiteningSynapse", xs, ds, (), step_size=0.002)

    def change(w, x, y, d):
        return (np.eye(size) - np.outer(y, y)) @ w

    agree(trained(sim), loop(change, xs, ds, np.eye(size), 0.002))


def inhibited(c, drive):
    return np.linalg.solve(np.eye(len(c)) - c, drive)


@pytest.mark.parametrize("size", [2, 5, 19])
def test_lateral_inhibition(size):
    xs, ds, _ = problem(size, size)
    xs = xs + xs[:, :1]

    def change(c, x, _, d):
        y = inhibited(c, x)
        return -np.tril(np.outer(y, y), -1)

    sim = single("LateralSynapse", xs, ds, (), step_size=0.01)
    agree(trained(sim), loop(change, xs, ds, np.zeros((size, size)), 0.01))


@pytest.mark.parametrize(("outputs", "inputs"), SHAPES[2:])
def test_apex(outputs, inputs):
    xs, _, w = problem(outputs, inputs)
    sim = start(
        "data -> s -> side -> out",
        "out -> s.feedback",
        data=table(xs),
        s=("ApexSynapse", {"weights": w, "step_size": 0.02}),
        side=("LateralSynapse", {"forgetting": True, "step_size": 0.02}),
        out="Axon",
    )
    c = np.zeros((outputs, outputs))
    for n in range(SAMPLES):
        x = xs[n % len(xs)]
        y = inhibited(c, w @ x)[:, None]
        w, c = w + 0.02 * y * (x - y * w), c - 0.02 * np.tril(y * (y.T + y * c), -1)
    agree(trained(sim), w)
    agree(sim["side"].weights, c)


@sized
@pytest.mark.parametrize(("encoder_step", "decoder_step"), [(0, 0.02), (0.02, 0.02), (0.02, None)])
def test_tied_autoassociator(encoder_step, decoder_step, outputs, inputs):
    xs, ds, w = problem(outputs, inputs)
    sim = start(
        "data -> s -> code -> back -> out -> cost",
        "s.weights -> back.weights",
        "data -> cost.desired",
        data=table(xs),
        s=("FullSynapse", {"weights": w, "step_size": encoder_step}),
        code="Axon",
        back=("TransposeSynapse", {"frozen": not decoder_step, "step_size": decoder_step or 1}),
        out="Axon",
        cost="L2Criterion",
    )

    def change(w, x, y, d):
        r = x - w.T @ y
        return (decoder_step or 0) * np.outer(y, r) + encoder_step * np.outer(w @ r, x)

    agree(trained(sim), loop(change, xs, ds, w, 1.0))
    assert np.array_equal(sim["back"].weights, sim["s"].weights.T)


@pytest.mark.parametrize(("outputs", "inputs", "links"), [(2, 3, 1), (5, 40, 9), (7, 300, 67)])
@pytest.mark.parametrize("stages", [{}, {"momentum": 0.5, "batch": 3}], ids=str)
def test_sparse_lms(outputs, inputs, links, stages):
    xs, ds, w = problem(outputs, inputs)
    sim = single("ArbitrarySynapse", xs, ds, w, TAUGHT, connections=links, step_size=0.02, **stages)
    exists = sim["s"].weights != 0
    assert (exists.sum(axis=1) == links).all()
    expected = loop(lambda *terms: exists * lms(*terms), xs, ds, w * exists, 0.02, **stages)
    agree(trained(sim), expected)


ACTIVATIONS = {
    "Axon": (lambda v: v, lambda y: 1.0),
    "TanhAxon": (np.tanh, lambda y: 1 - y**2),
    "SigmoidAxon": (lambda v: 1 / (1 + np.exp(-v)), lambda y: y * (1 - y)),
}


def branching(sizes, kinds, eta, momentum):
    """The hidden layer reaches the output directly (w2) and through a side layer (w3, w4)."""
    inputs, hidden, side, outputs = sizes
    xs, ds, _ = problem(outputs, inputs)
    shapes = [(hidden, inputs), (outputs, hidden), (side, hidden), (outputs, side)]
    ws = [0.4 * gaussian(*shape, seed=10 + k) for k, shape in enumerate(shapes)]
    settings = {"step_size": eta, "momentum": momentum}
    sim = start(
        "data -> w1 -> hidden -> w2 -> out -> cost",
        "hidden -> w3 -> side -> w4 -> out",
        "data.desired -> cost.desired",
        data=table(xs, np.tanh(ds)),
        cost="L2Criterion",
        **{f"w{k}": ("FullSynapse", {"weights": w, **settings}) for k, w in enumerate(ws, 1)},
        **{key: (kind, {"bias": True}) for key, kind in zip(LAYERS, kinds, strict=True)},
    )
    return sim, xs, np.tanh(ds), [*ws, np.zeros(hidden), np.zeros(side), np.zeros(outputs)]


LAYERS = ("hidden", "side", "out")


def parameters_of(sim):
    return [sim[f"w{k}"].weights for k in range(1, 5)] + [sim[key].biases[0] for key in LAYERS]


def through(parameters, kinds, x):
    w1, w2, w3, w4, b1, b2, b3 = parameters
    f1, f2, f3 = (ACTIVATIONS[kind][0] for kind in kinds)
    h = f1(w1 @ x + b1)
    s = f2(w3 @ h + b2)
    return h, s, f3(w2 @ h + w4 @ s + b3)


networks = pytest.mark.parametrize(
    ("sizes", "kinds"),
    [
        ((2, 3, 2, 1), ("TanhAxon", "SigmoidAxon", "Axon")),
        ((3, 2, 4, 2), ("Axon", "TanhAxon", "SigmoidAxon")),
        ((37, 17, 9, 10), ("SigmoidAxon", "TanhAxon", "TanhAxon")),
    ],
)


@networks
@pytest.mark.parametrize("momentum", [0.0, 0.7])
def test_backpropagation(sizes, kinds, momentum):
    sim, xs, ds, parameters = branching(sizes, kinds, 0.005, momentum)
    g1, g2, g3 = (ACTIVATIONS[kind][1] for kind in kinds)
    moves = [0.0] * 7
    for n in range(SAMPLES):
        x, (_, w2, w3, w4) = xs[n % len(xs)], parameters[:4]
        h, s, y = through(parameters, kinds, x)
        out = (ds[n % len(ds)] - y) * g3(y)
        side = (w4.T @ out) * g2(s)
        hidden = (w2.T @ out + w3.T @ side) * g1(h)
        ends = [(hidden, x), (out, h), (side, h), (out, s)]
        descents = [*(np.outer(*pair) for pair in ends), hidden, side, out]
        moves = [momentum * v + 0.005 * g for v, g in zip(moves, descents, strict=True)]
        parameters = [p + v for p, v in zip(parameters, moves, strict=True)]
    sim.run(SAMPLES)
    for ours, theirs in zip(parameters_of(sim), parameters, strict=True):
        agree(ours, theirs)


def slope(cost, array):
    """Central differences."""
    found = np.zeros_like(array)
    for place in np.ndindex(array.shape):
        middle = array[place]
        for sign in (1, -1):
            array[place] = middle + sign * 1e-5
            found[place] += sign * cost() / 2e-5
        array[place] = middle
    return found


@networks
def test_backpropagation_descends_the_cost_by_finite_differences(sizes, kinds):
    sim, xs, ds, _ = branching(sizes, kinds, 0.1, 0.0)
    sim.run(5)
    before = parameters_of(sim)
    sim.run(1)

    def cost():
        return 0.5 * np.sum((ds[5] - through(before, kinds, xs[5])[2]) ** 2)

    assert sim.value("cost.cost[0]") == pytest.approx(cost())
    for old, new in zip(before, parameters_of(sim), strict=True):
        assert_allclose((new - old) / 0.1, -slope(cost, old), atol=1e-8)


@pytest.mark.parametrize(
    "middle",
    [
        ("Mask", {"first": 1, "count": 2}),
        ("Sum", {}),
        ("Noise", {"sd": 0}),
        ("LateralSynapse", {"frozen": True, "start": "random", "spread": 0.8}),
        ("ArbitrarySynapse", {"frozen": True, "connections": 2, "spread": 0.8}),
        ("FixedSynapse", {"method": "dct"}),
    ],
    ids=lambda middle: middle[0],
)
def test_errors_pass_back_through_other_parts(middle):
    xs, ds, w = problem(4, 3)
    sim = start(
        "data -> s -> hidden -> middle -> out -> cost",
        "data.desired -> cost.desired",
        data=table(xs, ds),
        s=("FullSynapse", {"weights": w, "step_size": 0.1}),
        hidden="Axon",
        middle=middle,
        out="Axon",
        cost="L2Criterion",
    )
    matrix = np.diag([1.0, 0, 0, 1]) if middle[0] == "Mask" else np.eye(4)
    if middle[0].endswith("Synapse"):
        matrix = sim["middle"].weights
    if middle[0] == "LateralSynapse":
        matrix = inhibited(matrix, np.eye(4))
    sim.run(1)
    expected = slope(lambda: 0.5 * np.sum((ds[0] - matrix @ w @ xs[0]) ** 2), w)
    assert_allclose((sim["s"].weights - w) / 0.1, -expected, atol=1e-8)


@sized
@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("sanger", "eta * y * (x - x_hat_upto)"),
        ("oja", "η * y * (x − x_hat)"),
        ("forced", "eta * d * x"),
        ("lms", "eta * delta * x"),
    ],
)
def test_a_typed_formula_equals_the_built_in_rule(name, rule, outputs, inputs):
    kind, eta, _, wires = RULES[name]
    data = problem(outputs, inputs)
    typed = single("FormulaSynapse", *data, wires, rule=rule, step_size=eta)
    assert np.array_equal(trained(typed), trained(single(kind, *data, wires, step_size=eta)))


@sized
def test_a_formula_with_constants_functions_and_averages(outputs, inputs):
    xs, ds, w = problem(outputs, inputs)
    xs = xs + 0.1
    rule = "eta * ((x - x_mean) * tanh(y - y_mean) + gain * d * x / (1 + y2_mean) - decay * w**3)"
    constants = {"decay": 0.7, "gain": -0.3}
    sim = single("FormulaSynapse", xs, ds, w, FORCED, rule=rule, constants=constants, averaging=40)
    x_mean, y_mean, y2_mean = np.zeros(inputs), np.zeros(outputs), np.zeros(outputs)
    for n in range(SAMPLES):
        x, d = xs[n % len(xs)], ds[n % len(ds)]
        y = w @ x
        growth = np.outer(np.tanh(y - y_mean), x - x_mean) - 0.3 * np.outer(d / (1 + y2_mean), x)
        w = w + 0.01 * (growth - 0.7 * w**3)
        for average, value in (x_mean, x), (y_mean, y), (y2_mean, y**2):
            average += (value - average) / 40
    agree(trained(sim), w)
    agree(sim["s"].y2_mean, y2_mean)


@pytest.mark.parametrize(("kind", "outputs"), [("OjaSynapse", 1), ("SangerSynapse", 3)])
@pytest.mark.parametrize(("name", "columns"), [("iris", 4), ("wine", 13)])
def test_principal_axes_of_real_measurements(name, columns, kind, outputs):
    path = hebbench_resources.sample_path(name)
    header = path.read_text(encoding="utf-8").splitlines()[0].split(",")[:columns]
    raw = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(columns))
    axes = np.linalg.eigh(np.corrcoef(raw.T))[1].T[::-1]
    settings = {"path": path, "columns": header, "normalize": "standardize", "order": "shuffled"}
    sim = start(
        "data -> s -> out",
        "anneal -> s.step_size",
        data=("FileSource", settings),
        s=(kind, {"step_size": 0.01}),
        out=("Axon", {"size": outputs}),
        anneal=("Scheduler", {"length": 100_000}),
    )
    sim.run(100_000)
    lengths = np.linalg.norm(sim["s"].weights, axis=1)
    cosines = np.abs(np.sum(sim["s"].weights * axes[:outputs], axis=1)) / lengths
    assert cosines.min() > np.cos(np.radians(2))
    assert_allclose(lengths, 1, atol=0.01)
