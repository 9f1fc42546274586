"""Small networks, in float64. Each peer starts from downhill's own drawn start, and must end at the same cost. Only its
loop is timed, after JAX has compiled it and after its rows have been put in order."""

import itertools
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
from headless import arrays, lesson
from measure import Versus

jax.config.update("jax_enable_x64", True)


@dataclass
class Network:
    sizes: tuple[int, ...]
    rows: int
    batch: int
    steps: int
    unit: str = "tanh"
    method: str = "gd"
    order: str = "cycle"

    @property
    def rate(self):
        """At a higher one, a long run is chaotic: a difference in the last digit grows until the costs differ."""
        return 0.01 if self.method == "gd" else 0.0001

    def describe(self):
        parts = ["-".join(map(str, self.sizes)), f"{self.steps:,} steps on {self.batch} of {self.rows:,} rows"]
        parts += ["shuffled"] * (self.order == "shuffle") + ["relu"] * (self.unit == "relu")
        return ", ".join(parts + ["Adam"] * (self.method == "adam"))

    def lesson(self, bench, **more):
        inputs, classes = self.sizes[0], self.sizes[-1]
        table = {f"x{number}": "uniform(-1, 1)" for number in range(inputs)}
        table["y"] = "x0^2 + x1^2 < uniform(0.3, 0.9)" if classes == 1 else f"floor({classes}*abs(x0*x1))"
        define, start, below = {"h0": f"columns(x0, x{inputs - 1})"}, {}, "h0"
        for layer, (before, after) in enumerate(itertools.pairwise(self.sizes), 1):
            start |= {f"W{layer}": f"normal(0, {before**-0.5}, [{after}, {before}])", f"b{layer}": f"zeros([{after}])"}
            model, below = f"W{layer} @ {below} + b{layer}", f"h{layer}"
            if layer < len(self.sizes) - 1:
                define[below] = f"{self.unit}({model})"
        keys = {"batch": self.batch, "order": self.order, "steps": self.steps, "method": self.method, "rate": self.rate}
        loss = "logistic" if classes == 1 else "softmax"
        return lesson(bench, self.rows, table, define=define, model=model, start=start, loss=loss, **keys | more)

    def batches(self, x, y):
        """A function that gives the rows of a step, from arrays of either library."""
        if self.order == "cycle":
            xs, ys = x.reshape(-1, self.batch, *x.shape[1:]), y.reshape(-1, self.batch, *y.shape[1:])
            return lambda step: (xs[step % len(xs)], ys[step % len(xs)])
        random, passes = np.random.default_rng(1), self.steps * self.batch // self.rows + 1
        rows = np.concatenate([random.permutation(self.rows) for _ in range(passes)]).reshape(-1, self.batch)
        rows = x.__array_namespace__().asarray(rows)
        return lambda step: (x[rows[step]], y[rows[step]])


NETWORKS = [
    Network((2, 8, 8, 1), 500, 10, 500_000),
    Network((2, 16, 16, 1), 500, 500, 20_000),
    Network((64, 32, 10), 1792, 32, 100_000),
    Network((5, 20, 3), 1000, 25, 200_000),
    Network((30, 50, 50, 1), 2000, 100, 20_000),
    Network((100, 100, 10), 4096, 256, 5000),
]
VARIANTS = [
    Network((2, 8, 8, 1), 500, 10, 500_000, order="shuffle"),
    Network((64, 32, 10), 1792, 32, 100_000, order="shuffle"),
    Network((2, 8, 8, 1), 500, 10, 500_000, unit="relu"),
    Network((2, 16, 16, 1), 500, 500, 20_000, unit="relu"),
    Network((64, 32, 10), 1792, 32, 100_000, unit="relu"),
    Network((2, 8, 8, 1), 500, 10, 500_000, method="adam"),
    Network((2, 16, 16, 1), 500, 500, 20_000, method="adam"),
    Network((64, 32, 10), 1792, 32, 100_000, method="adam"),
    Network((64, 32, 10), 1792, 32, 100_000, "relu", "adam", "shuffle"),
    Network((4, 12, 12, 12, 3), 900, 45, 100_000),
    Network((13, 70, 1), 300, 300, 20_000),
    Network((20, 24, 5), 1000, 1, 500_000),
    Network((200, 150, 10), 1280, 64, 5000),
]


def cost(network, layers, x, y):
    for weights, biases in layers[:-1]:
        x = getattr(jax.nn, network.unit)(x @ weights.T + biases)
    scores = x @ layers[-1][0].T + layers[-1][1]
    if scores.shape[1] == 1:
        return jnp.mean(jnp.logaddexp(0, scores[:, 0]) - y * scores[:, 0])
    return jnp.mean(jax.nn.logsumexp(scores, axis=1) - jnp.sum(scores * jax.nn.one_hot(y, scores.shape[1]), axis=1))


def adam(rate, step, value, slope, mean, squares):
    """The value and both running means after a step."""
    mean, squares = 0.9 * mean + 0.1 * slope, 0.999 * squares + 0.001 * slope * slope
    root = value.__array_namespace__().sqrt(squares / (1 - 0.999 ** (step + 1)))
    return value - rate / (1 - 0.9 ** (step + 1)) * mean / (root + 1e-8), mean, squares


def with_jax(network, start, x, y):
    """The whole loop as one compiled function."""
    batch = network.batches(jnp.array(x), jnp.array(y))

    def step(number, states):
        slopes = jax.grad(lambda values: cost(network, layers_of(values), *batch(number)))([own[0] for own in states])
        if network.method == "gd":
            return [(own[0] - network.rate * slope,) for own, slope in zip(states, slopes)]
        return [adam(network.rate, number, own[0], slope, *own[1:]) for own, slope in zip(states, slopes)]

    first = [(value,) if network.method == "gd" else (value, 0 * value, 0 * value) for value in start]
    loop = jax.jit(lambda states: jax.lax.fori_loop(0, network.steps, step, states)).lower(first).compile()
    return lambda: [own[0] for own in jax.block_until_ready(loop(first))]


def with_numpy(network, start, x, y):
    """Backpropagation written out by hand."""
    classes, is_tanh, is_plain = network.sizes[-1], network.unit == "tanh", network.method == "gd"
    batch = network.batches(x, y[:, None] if classes == 1 else np.eye(classes)[y.astype(int)])
    # Plain descent takes the rate along with the mean, which saves a pass over the gradient.
    scale = (network.rate if is_plain else 1) / network.batch

    def loop():
        own, means = [value.copy() for value in start], [(0, 0)] * len(start)
        for number in range(network.steps):
            inputs, targets = batch(number)
            layers, values = layers_of(own), [inputs]
            for weights, biases in layers[:-1]:
                sums = values[-1] @ weights.T + biases
                values.append(np.tanh(sums) if is_tanh else np.maximum(sums, 0))
            slopes = (probabilities(values[-1] @ layers[-1][0].T + layers[-1][1]) - targets) * scale
            for layer in reversed(range(len(layers))):
                below, gradient = values[layer], (slopes.T @ values[layer], slopes.sum(axis=0))
                if layer:
                    slopes = (slopes @ layers[layer][0]) * (1 - below * below if is_tanh else below > 0)
                for at, slope in enumerate(gradient, 2 * layer):
                    if is_plain:
                        own[at] -= slope
                    else:
                        own[at], *means[at] = adam(network.rate, number, own[at], slope, *means[at])
        return own

    return loop


def probabilities(scores):
    if scores.shape[1] == 1:
        return 1 / (1 + np.exp(-scores))
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def layers_of(values):
    """Each layer's weights and biases."""
    return list(zip(values[::2], values[1::2]))


def race(bench, network):
    path = network.lesson(bench)
    x, y = arrays(bench, path)
    ours, run = bench.descend("run", path)
    start = [np.array(values) for values in run["trace"][0]["parameters"].values()]
    # Each shuffles in its own way, so shuffled runs agree only to the noise of SGD.
    within, times = 0.1 if network.order == "shuffle" else 1e-3, {}
    for name, peer in (("JAX", with_jax), ("NumPy", with_numpy)):
        times[name], end = bench.best(peer(network, start, x, y))
        theirs = float(cost(network, layers_of(end), x, y))
        np.testing.assert_allclose(run["cost"], theirs, rtol=within, err_msg=network.describe())
    name = min(times, key=times.get)
    return Versus(network.describe(), ours, name, times[name], goal=2)


def networks(bench):
    """Networks, against the quicker of compiled JAX and NumPy by hand"""
    return (race(bench, network) for network in NETWORKS)


def other_networks(bench):
    """Other orders, units, methods and shapes, against the same"""
    return (race(bench, network) for network in VARIANTS)


SECTIONS = {section.__name__: section for section in (networks, other_networks)}
