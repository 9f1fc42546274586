"""The commands that need no terminal. downhill's time is the whole command's: making or reading the data, the descent,
the exact minimum and the diagnosis. A peer's leaves out starting Python, its imports and, unless the row says so, its
data."""

import json
import sys

import numpy as np
import pandas as pd
import peers
from measure import ROOT, Alone, Versus

ROSENBROCK = ["(1 - x)^2 + 100*(y - x^2)^2", "--start", "x=-1.2,y=1"]
ADAM = """m = 0.9*m + 0.1*g; s = 0.999*s + 0.001*g^2
theta -= rate*m/(1 - 0.9^(t + 1))/(sqrt(s/(1 - 0.999^(t + 1))) + 1e-8)"""


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(part)}" for key, part in value.items()) + " }"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


def lesson(bench, rows, generate, **descent):
    """A lesson with one descent on one generated table, whose target is its last column, `y`."""
    path = bench.folder / "lesson.toml"
    path.write_text(
        f"title = 'Benchmark'\ndata.table = {toml({'rows': rows, 'seed': 1, 'generate': generate})}\n"
        f"[[cell]]\ntext = 'A descent.'\ndescent = {toml({'data': 'table', 'target': 'y'} | descent)}\n"
    )
    return path


def arrays(bench, path):
    """That lesson's columns and target, for a peer."""
    table = pd.read_csv(bench.command("data", path, "table"), float_precision="round_trip").to_numpy(float)
    return np.ascontiguousarray(table[:, :-1]), table[:, -1].copy()


def linear(columns, target="{} + normal(0, 0.1)"):
    """The table, model and start of a linear fit."""
    numbers = range(1, columns + 1)
    truth = " + ".join(f"{number % 5 - 2.5}*x{number}" for number in numbers) + " + 0.5"
    return {
        "generate": {f"x{number}": "uniform(-1, 1)" for number in numbers} | {"y": target.format(truth)},
        "model": " + ".join(f"w{number}*x{number}" for number in numbers) + " + b",
        "start": {f"w{number}": 0 for number in numbers} | {"b": 0},
    }


def classes(columns):
    return linear(columns, "uniform(0, 1) < sigmoid({})") | {"loss": "logistic"}


def race(bench, work, command, name, peer, goal=None, within=1e-7):
    """Times both, and stops the benchmark unless they end at the same parameters."""
    (ours, run), (theirs, parameters) = bench.descend(*command), bench.best(peer)
    np.testing.assert_allclose(list(run["parameters"].values()), parameters, within, within, err_msg=work)
    return Versus(work, ours, name, theirs, goal)


def race_on_table(bench, work, path, name, peer, **judging):
    x, y = arrays(bench, path)
    return race(bench, work, ["run", path], name, lambda: peer(x, y), **judging)


def race_sgd(bench, work, rows, columns, millions, order="cycle", keys=None, settings=None, goal=None):
    keys, settings = keys or {}, settings or {}
    steps, shuffle = millions * 1_000_000, order == "shuffle"
    path = lesson(bench, rows, **linear(columns), **{"rate": 0.001} | keys, batch=1, order=order, steps=steps)
    peer = lambda x, y: peers.sgd(x, y, steps // rows, shuffle, **{"eta0": 0.001} | settings)
    # Each shuffles in its own way, so shuffled runs agree only to the noise of SGD.
    within = 0.02 if shuffle or settings else 1e-7
    return race_on_table(
        bench, f"{millions} million updates, {work}", path, "scikit-learn", peer, goal=goal, within=within
    )


def sgd(bench):
    """Stochastic descent"""
    for rows in (500, 1_000_000):
        for columns in (2, 10):
            for order, words in (("cycle", "in order"), ("shuffle", "shuffled")):
                millions = 20 if rows > 500 and order == "shuffle" else 100
                yield race_sgd(
                    bench, f"{rows:,} rows, {columns} columns, {words}", rows, columns, millions, order, goal=2
                )


def variants(bench):
    """Other stochastic descents, on 10,000 rows in order"""
    for columns, millions in ((1, 50), (5, 50), (20, 20), (99, 10)):
        yield race_sgd(bench, f"{columns + 1} parameters", 10_000, columns, millions)
    decaying = {"rate": "0.01/(t + 1)^0.25"}, {"learning_rate": "invscaling", "eta0": 0.01}
    yield race_sgd(bench, "2 columns, a rate formula", 10_000, 2, 20, "cycle", *decaying)
    ridge = {"penalty": "0.005*(w1^2 + w2^2)"}, {"penalty": "l2", "alpha": 0.01}
    yield race_sgd(bench, "2 columns, a ridge penalty", 10_000, 2, 20, "cycle", *ridge)
    for size, steps in ((20, 100_000), (1000, 50_000)):
        path = lesson(bench, 10_000, **linear(10), method="adam", batch=size, order="cycle", rate=0.001, steps=steps)
        peer = lambda x, y, size=size, steps=steps: peers.minibatch_adam(x, y, size, 0.001, steps)
        yield race_on_table(
            bench, f"{steps:,} Adam steps, 10 columns, batches of {size:,}", path, "NumPy", peer, within=1e-3
        )


def line_csv(bench):
    """A CSV file of a million rows, and the `try` that fits a line to it."""
    random, path = np.random.default_rng(1), bench.folder / "line.csv"
    x = random.uniform(0, 2, 1_000_000)
    pd.DataFrame({"x": x, "y": 3 * x + 4 + random.normal(0, 1, len(x))}).to_csv(path, index=False)
    return path, ["try", "--data", path, "--model", "w*x + b", "--target", "y"]


def batch(bench):
    """Descent on all rows"""
    path, command = line_csv(bench)
    work, peer = (
        "1,000 steps on a CSV of 1,000,000 rows, reading included",
        lambda: peers.line_from_csv(path, 0.1, 1000),
    )
    yield race(bench, work, [*command, "--rate", 0.1, "--steps", 1000], "pandas and NumPy", peer, goal=5)

    for columns in (2, 10):
        path = lesson(bench, 100_000, **classes(columns), rate=0.5, steps=2000)
        work = f"2,000 logistic steps, 100,000 rows, {columns} columns"
        yield race_on_table(bench, work, path, "NumPy", lambda x, y: peers.logistic(x, y, 0.5, 2000), goal=1)
    start = {"a": 1, "k": 1, "c": 0}
    for model, truth, peer in (
        ("a*exp(-k*x) + c", "2*exp(-1.5*x) + 0.5", peers.decay),
        ("a*tanh(k*x + c)", "2*tanh(1.5*x - 0.5)", peers.neuron),
        ("a*sin(k*x + c)", "2*sin(1.2*x + 0.5)", peers.wave),
    ):
        table = {"x": "uniform(0, 3)", "y": f"{truth} + normal(0, 0.1)"}
        path = lesson(bench, 100_000, table, model=model, start=start, rate=0.05, steps=2000)
        work = f"2,000 steps on `{model}`, 100,000 rows"
        yield race_on_table(
            bench, work, path, "NumPy", lambda x, y, peer=peer: peer(x[:, 0], y, start.values(), 0.05, 2000), goal=1
        )
    path = lesson(bench, 100_000, **classes(10), method="newton", rate=1, steps=50)
    work = "50 logistic Newton steps, 100,000 rows, 10 columns"
    yield race_on_table(bench, work, path, "NumPy", lambda x, y: peers.logistic_newton(x, y, 50))


def formula(bench):
    """A typed formula"""
    command = ["try", *ROSENBROCK, "--rate", 1e-6, "--steps", 10_000_000]
    peer = lambda: peers.rosenbrock(-1.2, 1.0, 1e-6, 10_000_000)
    yield race(bench, "10 million steps on Rosenbrock's valley", command, "Python, gradient by hand", peer, goal=3)
    yield Alone("Peak memory of that run, which can rewind to any step", peak_megabytes(bench, command), 32, "MB")
    command = ["try", *ROSENBROCK, "--update", ADAM, "--rate", 1e-7, "--steps", 3_000_000]
    peer = lambda: peers.rosenbrock_adam(-1.2, 1.0, 1e-7, 3_000_000)
    yield race(
        bench, "3 million steps there, with Adam written as an `update`", command, "Python, by hand", peer, goal=5
    )
    seconds, _ = bench.descend("try", "x^2", "--rate", 0.1, "--steps", 10_000_000)
    yield Alone("10 million steps on `x^2`, which ends among the subnormal numbers", seconds)
    chain = " + ".join(f"(1 - x{i})^2 + 100*(x{i + 1} - x{i}^2)^2" for i in range(1, 100))
    start = ",".join(f"x{i}=0" for i in range(1, 101))
    for method, rate, steps in (("gd", 1e-4, 100_000), ("newton", 1, 100)):
        seconds, _ = bench.descend("try", chain, "--start", start, "--method", method, "--rate", rate, "--steps", steps)
        yield Alone(f"{steps:,} `{method}` steps on the valley in 100 parameters", seconds)


def peak_megabytes(bench, command):
    """A child starts with its parent's peak, so a bare Python starts it. No less than that Python's own can show."""
    script = "import os, sys; print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2].ru_maxrss)"
    output = bench.command(*command, through=[sys.executable, "-I", "-S", "-c", script])
    return int(output.read_text().split()[-1]) / (1e6 if sys.platform == "darwin" else 1e3)


def commands(bench):
    """Other commands"""
    course = sorted((ROOT / "lessons").glob("*.toml"))
    yield Alone(f"`check` on the course of {len(course)} lessons", bench.seconds("check", *course))
    for kind in ("markdown", "html"):
        yield Alone(
            f"`export` of each to {kind}", sum(bench.seconds("export", path, "--format", kind) for path in course)
        )

    path = bench.folder / "long.toml"
    cell = "[[cell]]\ntext = 'The slope of $x^2$ is $2x$.'\ndescent = {}\nexpect = [{{ holds = 'cost < 1' }}]\n"
    descents = ({"function": f"x^2 + {1 + n / 100}*y^2", "start": {"x": 1, "y": 1}, "rate": 0.1} for n in range(500))
    path.write_text("title = 'Long'\n" + "".join(cell.format(toml(descent)) for descent in descents))
    for words in (["check"], ["run"], ["export", "--format", "html"]):
        yield Alone(f"`{words[0]}` on a lesson of 500 descents", bench.seconds(*words, path))

    for kind in ("table", "csv", "json"):
        seconds = bench.seconds(
            "try", *ROSENBROCK, "--rate", 1e-4, "--steps", 1_000_000, "--every", 1, "--format", kind
        )
        yield Alone(f"Printing each of 1,000,000 steps as {kind}", seconds)

    _, command = line_csv(bench)
    yield Alone("`try` with no `--rate`: a line on a CSV of 1,000,000 rows", bench.descend(*command)[0])
    logistic = [*command[:-1], "y > 7", "--loss", "logistic"]
    yield Alone("The same with logistic loss, for its 100 steps", bench.descend(*logistic)[0])


SECTIONS = {section.__name__: section for section in (sgd, variants, batch, formula, commands)}
