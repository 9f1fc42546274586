"""The same descents as a competent user of Python writes them. Each returns the parameters where it ends."""

from math import sqrt

import numpy as np
import pandas as pd
from sklearn.linear_model import SGDRegressor


def sgd(x, y, passes, shuffle, **settings):
    settings = {"penalty": None, "learning_rate": "constant"} | settings
    model = SGDRegressor(max_iter=passes, tol=None, shuffle=shuffle, random_state=0, **settings).fit(x, y)
    return [*model.coef_, *model.intercept_]


def line_from_csv(path, rate, steps):
    table = pd.read_csv(path)
    x, y = table["x"].to_numpy(), table["y"].to_numpy()
    w = b = 0.0
    for _ in range(steps):
        error = w * x + b - y
        w -= rate * (error @ x) / len(x)
        b -= rate * error.mean()
    return [w, b]


def rosenbrock(x, y, rate, steps):
    for _ in range(steps):
        valley = 200.0 * (y - x * x)
        x, y = x - rate * (-2.0 * (1.0 - x + x * valley)), y - rate * valley
    return [x, y]


def rosenbrock_adam(x, y, rate, steps):
    mean_x = mean_y = squares_x = squares_y = 0.0
    for step in range(1, steps + 1):
        g_y = 200.0 * (y - x * x)
        g_x = -2.0 * (1.0 - x + x * g_y)
        mean_x, mean_y = 0.9 * mean_x + 0.1 * g_x, 0.9 * mean_y + 0.1 * g_y
        squares_x, squares_y = 0.999 * squares_x + 0.001 * g_x * g_x, 0.999 * squares_y + 0.001 * g_y * g_y
        first, second = 1.0 - 0.9**step, 1.0 - 0.999**step
        x -= rate * mean_x / first / (sqrt(squares_x / second) + 1e-8)
        y -= rate * mean_y / first / (sqrt(squares_y / second) + 1e-8)
    return [x, y]


def with_ones(x):
    """The columns and then one of 1s, each contiguous, which is the quickest layout for both products."""
    return np.asfortranarray(np.column_stack([x, np.ones(len(x))]))


def logistic(x, y, rate, steps):
    x = with_ones(x)
    w = np.zeros(x.shape[1])
    for _ in range(steps):
        w -= rate / len(y) * (x.T @ (1 / (1 + np.exp(-(x @ w))) - y))
    return w


def logistic_newton(x, y, steps):
    x = with_ones(x)
    w = np.zeros(x.shape[1])
    for _ in range(steps):
        p = 1 / (1 + np.exp(-(x @ w)))
        w -= np.linalg.solve((x.T * (p * (1 - p))) @ x, x.T @ (p - y))
    return w


def minibatch_adam(x, y, size, rate, steps):
    x = np.ascontiguousarray(with_ones(x))
    w, mean, squares = np.zeros((3, x.shape[1]))
    for step in range(1, steps + 1):
        first = (step - 1) * size % len(y)
        rows = x[first : first + size]
        g = (rows @ w - y[first : first + size]) @ rows / size
        mean, squares = 0.9 * mean + 0.1 * g, 0.999 * squares + 0.001 * g * g
        w -= rate * mean / (1 - 0.9**step) / (np.sqrt(squares / (1 - 0.999**step)) + 1e-8)
    return w


def decay(x, y, start, rate, steps):
    """a*exp(-k*x) + c"""
    a, k, c = start
    scale = rate / len(x)
    for _ in range(steps):
        curve = np.exp(-k * x)
        error = a * curve + c - y
        weighted = error * curve
        a, k, c = a - scale * weighted.sum(), k + scale * a * (weighted @ x), c - scale * error.sum()
    return [a, k, c]


def wave(x, y, start, rate, steps):
    """a*sin(k*x + c)"""
    a, k, c = start
    scale = rate / len(x)
    for _ in range(steps):
        angle = k * x + c
        sine = np.sin(angle)
        error = a * sine - y
        inner = error * np.cos(angle)
        a, k, c = a - scale * (error @ sine), k - scale * a * (inner @ x), c - scale * a * inner.sum()
    return [a, k, c]


def neuron(x, y, start, rate, steps):
    """a*tanh(k*x + c)"""
    a, k, c = start
    scale = rate / len(x)
    for _ in range(steps):
        hidden = np.tanh(k * x + c)
        error = a * hidden - y
        inner = error * (1 - hidden * hidden)
        a, k, c = a - scale * (error @ hidden), k - scale * a * (inner @ x), c - scale * a * inner.sum()
    return [a, k, c]
