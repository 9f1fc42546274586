"""Small networks with tanh units and plain descent, in float64. Each peer starts from downhill's own drawn start, takes
the rows in the same order, and must end at the same cost. Only its loop is timed, after JAX has compiled it."""

import itertools
import json

import jax
import jax.numpy as jnp
import numpy as np
from headless import arrays, lesson
from measure import Versus

jax.config.update("jax_enable_x64", True)
# At a higher rate, a long run is chaotic: a difference in the last digit grows until the final costs differ.
RATE = 0.01

# The sizes of the layers, the rows, the rows in a batch, and the steps.
NETWORKS = [
    ((2, 8, 8, 1), 500, 10, 500_000),
    ((2, 16, 16, 1), 500, 500, 20_000),
    ((64, 32, 10), 1792, 32, 100_000),
    ((5, 20, 3), 1000, 25, 200_000),
    ((30, 50, 50, 1), 2000, 100, 10_000),
    ((100, 100, 10), 4096, 256, 3000),
]


def network_lesson(bench, sizes, rows, batch, steps):
    inputs, classes = sizes[0], sizes[-1]
    table = {f"x{number}": "uniform(-1, 1)" for number in range(inputs)}
    table["y"] = "x0^2 + x1^2 < uniform(0.3, 0.9)" if classes == 1 else f"floor({classes}*abs(x0*x1))"
    define, start, below = {"h0": f"columns(x0, x{inputs - 1})"}, {}, "h0"
    for layer, (before, after) in enumerate(itertools.pairwise(sizes), 1):
        start |= {f"W{layer}": f"normal(0, {before**-0.5}, [{after}, {before}])", f"b{layer}": f"zeros([{after}])"}
        model, below = f"W{layer} @ {below} + b{layer}", f"h{layer}"
        if layer < len(sizes) - 1:
            define[below] = f"tanh({model})"
    keys = {"loss": "logistic" if classes == 1 else "softmax", "batch": batch, "order": "cycle", "steps": steps}
    return lesson(bench, rows, table, define=define, model=model, start=start, rate=RATE, **keys)


def cost(layers, x, y):
    for weights, biases in layers[:-1]:
        x = jnp.tanh(x @ weights.T + biases)
    scores = x @ layers[-1][0].T + layers[-1][1]
    if scores.shape[1] == 1:
        return jnp.mean(jnp.logaddexp(0, scores[:, 0]) - y * scores[:, 0])
    return jnp.mean(jax.nn.logsumexp(scores, axis=1) - jnp.sum(scores * jax.nn.one_hot(y, scores.shape[1]), axis=1))


def with_jax(layers, x, y, batch, steps):
    """The whole loop as one compiled function."""
    xs, ys = jnp.array(x.reshape(-1, batch, x.shape[1])), jnp.array(y.reshape(-1, batch))

    def step(number, layers):
        gradient = jax.grad(cost)(layers, xs[number % len(xs)], ys[number % len(xs)])
        return jax.tree.map(lambda value, slope: value - RATE * slope, layers, gradient)

    loop = jax.jit(lambda layers: jax.lax.fori_loop(0, steps, step, layers)).lower(layers).compile()
    return lambda: jax.block_until_ready(loop(layers))


def with_numpy(layers, x, y, batch, steps):
    """Backpropagation written out by hand."""
    classes = len(layers[-1][1])
    xs = x.reshape(-1, batch, x.shape[1])
    ys = (y[:, None] if classes == 1 else np.eye(classes)[y.astype(int)]).reshape(-1, batch, classes)

    def loop():
        own = [(weights.copy(), biases.copy()) for weights, biases in layers]
        for number in range(steps):
            values = [xs[number % len(xs)]]
            for weights, biases in own[:-1]:
                values.append(np.tanh(values[-1] @ weights.T + biases))
            scores = values[-1] @ own[-1][0].T + own[-1][1]
            if classes == 1:
                probabilities = 1 / (1 + np.exp(-scores))
            else:
                probabilities = np.exp(scores - scores.max(axis=1, keepdims=True))
                probabilities /= probabilities.sum(axis=1, keepdims=True)
            slopes = (probabilities - ys[number % len(xs)]) * (RATE / batch)
            for layer in reversed(range(len(own))):
                (weights, biases), below = own[layer], values[layer]
                earlier = (slopes @ weights) * (1 - below * below) if layer else None
                weights -= slopes.T @ below
                biases -= slopes.sum(axis=0)
                slopes = earlier
        return own

    return loop


def networks(bench):
    """Networks, against the quicker of compiled JAX and NumPy by hand"""
    for sizes, rows, batch, steps in NETWORKS:
        path = network_lesson(bench, sizes, rows, batch, steps)
        x, y = arrays(bench, path)
        ours, run = bench.descend("run", path)
        start = [np.array(values) for values in run["trace"][0]["parameters"].values()]
        layers, times = list(zip(start[::2], start[1::2])), {}
        for name, peer in (("JAX", with_jax), ("NumPy", with_numpy)):
            times[name], end = bench.best(peer(layers, x, y, batch, steps))
            np.testing.assert_allclose(run["cost"], float(cost(end, x, y)), rtol=1e-3, err_msg=json.dumps(sizes))
        name = min(times, key=times.get)
        work = f"{'-'.join(map(str, sizes))}, {steps:,} steps on {batch} of {rows:,} rows"
        yield Versus(work, ours, name, times[name], goal=2)


SECTIONS = {"networks": networks}
