"""Memory and keys with a network, and with lessons as large as they may be. Needs Linux."""

from headless import linear, peak_megabytes, toml
from keys import DIGITS, DOWN, END, TOUR, digits, go, is_idle, megabytes, notebook, slowest
from measure import Alone
from networks import Network

# It has 49,930 parameters.
LARGEST = Network((197, 240, 10), 1024, 32, 20_000, "relu", "adam", "shuffle")


def write(bench, data, cells):
    path = bench.folder / "lesson.toml"
    path.write_text(f"title = 'Benchmark'\ndata = {toml(data)}\n" + "".join(f"[[cell]]\n{cell}\n" for cell in cells))
    return path


def far_into(bench, path, steps):
    """The most memory that a notebook uses on its way to the step, and the slowest of some keys back from there."""
    with notebook(bench, path) as terminal:
        terminal.start("quit")
        go(terminal, steps)
        times = []
        for key in ["b", "b", "1000b", " ", f"{steps // 3}b", "c", "t", "t", "b", END]:
            terminal.send(key[:-1])
            terminal.drain()
            times.append(terminal.press(key[-1])[0])
            terminal.until(is_idle)
        return megabytes(terminal), max(times)


def network_limits(bench):
    """A notebook on a network, with Adam"""
    yield slowest(bench, "The digits network, the slowest key of a tour", [digits(bench, steps=100_000)], TOUR)
    memory, key = far_into(bench, digits(bench, steps=1_000_000), 1_000_000)
    yield Alone("The same at step 1,000,000: the slowest key back from there", key, 0.05)
    yield Alone("… its most memory", memory, 100, "MB")
    memory, key = far_into(bench, LARGEST.lesson(bench), LARGEST.steps)
    yield Alone(f"49,930 parameters at step {LARGEST.steps:,}: the slowest key back from there", key)
    yield Alone("… its most memory", memory, 300, "MB")


def lesson_limits(bench):
    """The most memory for a large lesson"""
    fit = linear(2)
    data = {"table": {"rows": 1_000_000, "generate": fit.pop("generate")}}
    fit |= {"data": "table", "target": "y", "standardize": True, "batch": 32, "rate": 0.01, "steps": 5}
    own = lambda n: fit | {"model": f"{fit['model']} + {n}", "holdout": {"every": 2 + n}}
    path = write(bench, data, (f"descent = {toml(own(n))}" for n in range(60)))
    yield Alone("60 descents over 1,000,000 rows: `check`", peak_megabytes(bench, ["check", path]), unit="MB")
    with notebook(bench, path) as terminal:
        terminal.start("quit")
        for cell in range(2, 61):
            terminal.press(" ")
            while f"cell {cell} of" not in terminal.text():
                terminal.press(DOWN)
                terminal.until(is_idle)
        yield Alone("… a notebook that takes a step in each", megabytes(terminal), unit="MB")

    bowl = lambda n: {"function": f"x^2 + {n}*y^2", "start": {"x": 1, "y": 1}, "method": "adam", "rate": 0.1}
    for work, descent in (
        ("bowls", bowl),
        ("digits networks", lambda n: DIGITS | {"steps": 1, "penalty": f"{n}e-9*sum(W^2)"}),
    ):
        cell = lambda n, descent=descent: f"descent = {toml(descent(n))}"
        count = 4_000_000 // len(f"[[cell]]\n{cell(10_000)}\n")
        path = write(bench, {"digits": {"builtin": "digits"}} if "digits" in work else {}, map(cell, range(count)))
        yield Alone(f"4 MB of {work}, {count:,} cells: `check`", peak_megabytes(bench, ["check", path]), 150, "MB")


SECTIONS = {section.__name__: section for section in (network_limits, lesson_limits)}
