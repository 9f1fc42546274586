"""The notebook, through a pseudo-terminal. A key's time runs from its write until its frame starts to arrive. The counts
of writes and of memory need Linux, and the peers need vim and gnuplot. One section needs OpenSSH."""

import glob
import re
import shutil
import subprocess
import time
import tomllib
from statistics import mean, median, quantiles

from headless import classes, lesson, linear, toml
from measure import ROOT, Alone, Versus
from terminal import Terminal

LARGE = (250, 70)
STRIPS = {"charts": ["cost", "parameters"]}
LINE = {
    "generate": {"x": "uniform(0, 2)", "y": "4 + 3*x + normal(0, 1)"},
    "model": "w*x + b",
    "start": {"w": 0, "b": 0},
}
VALLEY = {"function": "(1 - x)^2 + 100*(y - x^2)^2", "start": {"x": -1.2, "y": 1}}
DIGITS = {
    "data": "digits",
    "define": {"x": "columns(p0, p63)/16", "h": "relu(W @ x + b)"},
    "model": "V @ h + c",
    "target": "digit",
    "loss": "softmax",
    "holdout": {"every": 5},
    "constants": {"width": 32},
    "start": {
        "W": "normal(0, 0.18, [width, 64])",
        "b": "zeros([width])",
        "V": "normal(0, 0.18, [10, width])",
        "c": "zeros([10])",
    },
    "method": "adam",
    "rate": 0.02,
    "batch": 32,
}
ZIGZAG = {"function": "(x^2 + 25*y^2)/2", "start": {"x": -4, "y": 1}, "rate": 0.07, "steps": 40}
MOMENTUM_SWEEP = {"method": "momentum", "sweep": {"rate": [0.001, 1], "momentum": [0, 0.99]}}
NETWORK = {
    "generate": {"u": "uniform(-1, 1)", "x": "uniform(-1, 1)", "y": "u*x > 0"},
    "model": "c + w1*tanh(a0 + a1*u + a2*x) + w2*tanh(b0 + b1*u + b2*x)",
    "loss": "logistic",
    "start": {"c": 0, "w1": 0.5, "a0": 0.3, "a1": 1, "a2": 0.6, "w2": -0.5, "b0": -0.4, "b1": 0.7, "b2": 1},
    "charts": ["fit", "cost"],
}
RGB = {"COLORTERM": "truecolor"}
DOWN, END, RIGHT = "j", "f", "\x1b[C"


def notebook(bench, *arguments, resume=False, environment=None, **terminal):
    state = bench.folder / "state"
    if not resume:
        shutil.rmtree(state, ignore_errors=True)
    return Terminal([bench.binary, *arguments], environment={"DOWNHILL_STATE_DIR": str(state)} | (environment or {}), **terminal)


def cells(bench, *tables):
    """A lesson of these cells."""
    path = bench.folder / "lesson.toml"
    path.write_text(f"title = 'Benchmark'\ncell = {toml(list(tables))}\n")
    return path


def function(bench, **descent):
    return cells(bench, {"text": "A descent.", "descent": descent})


def stock(bench, path, rate, step):
    """The plain ratatui program in stock/, on that lesson's table."""
    target = ROOT / "target" / "stock"
    build = ["cargo", "build", "--release", "--quiet", "--example", "stock", "--target-dir", target]
    subprocess.run(build, cwd=ROOT / "benches" / "stock", check=True)
    return Terminal([target / "release" / "examples" / "stock", bench.command("data", path, "table"), rate, step])


def is_idle(screen):
    return "Working" not in screen


def go(terminal, step):
    """Goes from the start to the step."""
    terminal.press(f"{step} ")
    terminal.until(lambda screen: f"step {step} " in screen and is_idle(screen))


def gnuplot(bench, path):
    """The bytes of a frame of the same two charts, which gnuplot sends whole."""
    table = bench.command("run", path, "--every", 1, "--format", "csv")
    series = lambda name: f"'{table}' using 'step':'{name}' with lines title '{name}'"
    script = (
        "set terminal dumb 80,24; set datafile separator ','; set multiplot layout 1,2;"
        f"plot {series('cost')}; plot {series('w')}, {series('b')}; unset multiplot"
    )
    return len(subprocess.run(["gnuplot", "-e", script], capture_output=True, check=True).stdout)


def traffic(bench):
    """Bytes for each step key, at 80×24"""
    path = lesson(bench, 100, **LINE, **STRIPS, rate=0.05, steps=200)
    with stock(bench, path, 0.05, 0) as peer:
        peer.start("step")
        theirs = mean(peer.press(" ")[1] for _ in range(200))
    with notebook(bench, path) as ours:
        ours.start("quit")
        writes = ours.account("io", "syscw")
        sent = mean(ours.press(" ")[1] for _ in range(200))
        writes = ours.account("io", "syscw") - writes
    work = "Regression on 100 rows, cost and parameter charts, 200 steps"
    yield Versus(work, sent, "stock ratatui", theirs, 3, "bytes")
    yield Versus("The same", sent, "gnuplot's last frame", gnuplot(bench, path), unit="bytes")
    yield Alone("Writes for each of those frames", writes / 200, 1, "writes")

    for colours, environment in (("256 colours", {}), ("24-bit colour", RGB)):
        for chart in ("contour", "surface"):
            with notebook(bench, function(bench, **ZIGZAG, charts=[chart, "cost"]), environment=environment) as ours:
                ours.start("quit")
                sent = mean(ours.press(" ")[1] for _ in range(ZIGZAG["steps"]))
            yield Alone(f"A zigzag across a filled {chart}, in {colours}", sent, 400, "bytes")

    frames = dict(built_in_descents(bench))
    large = {cell: quantiles(sizes * 2, n=20, method="inclusive")[-1] for cell, sizes in frames.items()}
    every = [size for sizes in frames.values() for size in sizes]
    yield Alone(f"Mean over the course's {len(frames)} descents, up to 200 keys each", mean(every), unit="bytes")
    for cell in sorted(large, key=large.get, reverse=True)[:3]:
        yield Alone(f"Among the worst, {cell} (keys: {len(frames[cell])}): 95th percentile", large[cell], 1400, "bytes")


def built_in_descents(bench):
    """Each descent of the course, with the bytes that its step keys cost."""
    for number, path in enumerate(sorted((ROOT / "lessons").glob("*.toml")), 1):
        with notebook(bench, number) as terminal:
            terminal.start("quit")
            for index, cell in enumerate(tomllib.loads(path.read_text())["cell"], 1):
                while f"cell {index} of" not in terminal.text():
                    terminal.press(DOWN)
                sizes = []
                while "descent" in cell and len(sizes) < 200 and "Space " in terminal.text().splitlines()[-1]:
                    sizes.append(terminal.press(" ")[1])
                if sizes:
                    yield f"lesson {number}, cell {index}", sizes


def stepping(terminal, keys=50):
    """The median seconds of a step forward, and of a step back."""
    times = [[terminal.press(key)[0] for key in " b"] for _ in range(keys)]
    return tuple(map(median, zip(*times)))


def latency(bench):
    """From a step key to its frame, at 80×24"""
    # The rates keep each run moving at its millionth step.
    far, steps = 1_000_000, {"steps": 2_000_000}
    problems = {
        "function": lambda keys: function(bench, **VALLEY, **steps, **keys, rate=1e-5),
        "regression on 100 rows": lambda keys: lesson(bench, 100, **LINE, **steps, **keys, rate=1e-5),
        "SGD on 100 rows": lambda keys: lesson(bench, 100, **LINE, **steps, **keys, rate=1e-3, batch=1),
    }
    for problem, write in problems.items():
        for charts, keys in (("default charts", {}), ("cost and parameters", STRIPS)):
            times = {}
            for step in (100, far):
                with notebook(bench, write(keys)) as terminal:
                    terminal.start("quit")
                    go(terminal, step)
                    times[step] = stepping(terminal)
            yield Alone(f"{problem}, {charts}: at step 100", max(times[100]), 0.001)
            for way, early, late in zip(("forward", "back"), times[100], times[far]):
                yield Alone(f"… {way} at step {far:,}", late, 2 * early)

    for chart in ("contour", "surface"):
        with notebook(bench, function(bench, **VALLEY, **steps, rate=1e-3, charts=[chart, "cost"])) as terminal:
            terminal.start("quit"), go(terminal, 100)
            yield Alone(f"A filled {chart} at step 100", max(stepping(terminal)), 0.001)
    for name, fit in (("A network's regions", NETWORK), ("A plane in a cloud", linear(2))):
        with notebook(bench, lesson(bench, 200, **fit, **steps, rate=0.02)) as terminal:
            terminal.start("quit"), go(terminal, 100)
            yield Alone(f"{name} at step 100", max(stepping(terminal)), 0.001)

    path = problems["regression on 100 rows"](STRIPS)
    with notebook(bench, path, answers=False) as terminal:
        terminal.start("quit")
        go(terminal, 100)
        yield Alone("That regression at step 100, on a terminal that never answers", max(stepping(terminal)), 0.001)
    for step in (100, far):
        with notebook(bench, path) as ours, stock(bench, path, 1e-5, step) as peer:
            ours.start("quit"), peer.start("step"), go(ours, step)
            yield Versus(f"That regression at step {step:,}", max(stepping(ours)), "stock ratatui", max(stepping(peer, 15)))


def start(bench):
    """From the start of the program to its first frame"""

    def first_frame(open_terminal, word):
        def once():
            with open_terminal() as terminal:
                return terminal.start(word)

        return median(once() for _ in range(21))

    tutor = glob.glob("/usr/share/vim/vim*/tutor/tutor")[0]
    vim = first_frame(lambda: Terminal(["vim", "-n", "-i", "NONE", tutor]), "powerful")
    race = lambda work, *arguments, **how: Versus(
        work, first_frame(lambda: notebook(bench, *arguments, **how), "quit"), "vim's tutor", vim, 2
    )
    yield race("The course, for the first time")
    yield race("A lesson that opens on a contour", function(bench, **ZIGZAG))
    for number in (2, 6, 15):
        with notebook(bench, number) as terminal:
            terminal.start("quit")
            while not re.search(r"step 0 of \d\d\d", terminal.text()):
                terminal.press(DOWN)
            terminal.press(END), terminal.until(is_idle)
        yield race(f"Resuming lesson {number} at the end of a descent", resume=True)
    path = function(bench, **VALLEY, rate=1e-6, steps=20_000_000)
    with notebook(bench, path) as terminal:
        terminal.start("quit"), go(terminal, 10_000_000)
    yield race("Resuming at step 10,000,000", path, resume=True)


def over_ssh(bench):
    """From a step key to its frame through OpenSSH, at 80×24"""
    key, config = bench.folder / "key", bench.folder / "sshd_config"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    config.write_text(f"HostKey {key}\nAuthorizedKeysFile {key}.pub\nStrictModes no\n")
    # The server is started by the client and talks to it through a pipe, so no port is opened.
    options = [f"ProxyCommand=/usr/sbin/sshd -i -f {config}", "StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null"]
    ssh = ["ssh", "-q", "-t", "-F", "none", "-i", key, *(f"-o{option}" for option in options), "bench"]
    lessons = {
        "Regression on 100 rows": lambda: lesson(bench, 100, **LINE, **STRIPS, rate=1e-5, steps=200),
        "A filled contour": lambda: function(bench, **VALLEY, rate=1e-3, steps=200, charts=["contour", "cost"]),
    }
    for number, (work, write) in enumerate(lessons.items()):
        command = f"LC_ALL=C.UTF-8 DOWNHILL_STATE_DIR={bench.folder}/state{number} {bench.binary} {write()}"
        with Terminal([*ssh, command]) as terminal:
            terminal.start("quit"), go(terminal, 100)
            yield Alone(f"{work}, at step 100", max(stepping(terminal)), 0.001)
        # The notebook saves its progress after ssh has gone.
        time.sleep(0.5)


def until_sent(terminal, keys):
    """The seconds from a key until the screen has stopped changing."""
    began = ended = time.perf_counter()
    terminal.send(keys)
    while terminal.read(0.3):
        ended = time.perf_counter()
    return ended - began


def slow_link(bench):
    """On a line of 9,600 baud, at 80×24"""

    prose = "Walk against the slope, by the slope times the rate, and look again. " * 3
    pictures = {f"a {chart}": ZIGZAG | {"charts": [chart, "cost"]} for chart in ("contour", "surface")}
    for name, descent in pictures.items():
        with notebook(bench, cells(bench, {"text": prose * 3}, {"text": prose, "descent": descent}), baud=9600) as terminal:
            terminal.start("quit")
            began = time.perf_counter()
            terminal.send(DOWN)
            while not re.search(r"step 0 .*Space", terminal.text(), re.DOTALL):
                terminal.wait()
            words = time.perf_counter() - began
            yield Alone(f"Until the words of a new cell with {name} are there", words, 2)
            yield Alone("… and its charts", words + until_sent(terminal, ""))
    with notebook(bench, lesson(bench, 200, **NETWORK, rate=1, steps=100_000), baud=9600) as terminal:
        yield Alone("Until the words of a first frame with a network's regions are there", terminal.start("quit"), 2)
        pauses = []
        for _ in range(5):
            terminal.send("p")
            end = time.perf_counter() + 3
            while time.perf_counter() < end:
                terminal.read(0.1)
            pauses.append(until_sent(terminal, "p"))
        yield Alone("From pause until those regions stand still, at worst", max(pauses), 1)


def megabytes(terminal):
    return terminal.account("status", "VmHWM") * 1024 / 1e6


def memory(bench):
    """Most memory in use, after 10,000,000 steps and a step back"""
    steps = 10_000_000
    path = lesson(bench, 100, **LINE, **STRIPS, rate=1e-6, steps=steps)
    with notebook(bench, path) as ours, stock(bench, path, 1e-6, steps) as peer:
        ours.start("quit"), go(ours, steps), ours.press("b"), peer.start("step"), peer.press("b")
        yield Versus("Regression on 100 rows", megabytes(ours), "stock ratatui", megabytes(peer), unit="MB")
        yield Alone("The same", megabytes(ours), 32, "MB")
    with notebook(bench, lesson(bench, 100, **linear(10), rate=1e-4, steps=steps, batch=1, method="adam")) as ours:
        ours.start("quit"), go(ours, steps), ours.press("b")
        yield Alone("Adam on 10 columns, a row at a time", megabytes(ours), 32, "MB")


def slowest(bench, work, arguments, keys, **terminal):
    """The slowest of the keys, each at its best. Any work that one starts is left to finish, except after End: that goes
    on for a while, and the next key meets it."""
    times = [float("inf")] * len(keys)
    for _ in range(bench.repeats):
        with notebook(bench, *arguments, **terminal) as session:
            session.start("quit")
            for index, key in enumerate(keys):
                times[index] = min(times[index], session.press(key)[0])
                if key in (END, "l") and not is_idle(session.text()):
                    session.read(0.2), session.drain(), session.read(0.2)
                else:
                    session.until(is_idle)
    key = keys[times.index(max(times))]
    name = {" ": "Space", END: "End", "\r": "Enter", "\t": "Tab", RIGHT: "→"}.get(key, "a click" if key.startswith("\x1b") else key)
    return Alone(f"{work}: `{name}`", max(times), 0.05)


# Step, change the rate, look at the table and every chart, run on and stop, step back, and try the ladder.
TOUR = [*"   b+ t t", *"cccccc", END, " ", "b", "-", "l", "x", "l"]


def wide(bench):
    """The slowest key of a tour: steps, a new rate, the table, each chart, End, a step back and the ladder"""
    for chart in ("contour", "surface"):
        path = function(bench, **VALLEY, rate=1e-3, steps=10_000, charts=[chart])
        yield slowest(bench, f"A {chart} at 250×70", [path], ["z", *TOUR], size=LARGE)
        adjusting = [END, "i", "b", "e", RIGHT, RIGHT, "\r", "v", RIGHT, "\x1b[<0;30;30M", "\x1b[<32;40;35M", "?", "?"]
        yield slowest(bench, "… with the inspector, the editor, the mouse and the glossary", [path], adjusting, size=LARGE)
    path = lesson(bench, 2000, **linear(2), rate=0.1, charts=["fit"])
    yield slowest(bench, "A fit in 3-D at 250×70", [path], [*"z..,", *TOUR], size=LARGE)

    path = lesson(bench, 2000, **NETWORK, rate=1)
    yield slowest(bench, "A network's regions at 250×70, in 24-bit colour", [path], ["z", *TOUR], size=LARGE, environment=RGB)
    path = function(bench, **ZIGZAG, **MOMENTUM_SWEEP)
    yield slowest(bench, "A sweep of rate and momentum at 250×70, while it fills in", [path], ["z", *TOUR], size=LARGE)

    curved = {
        "generate": {"x": "uniform(0, 2)", "y": "3*exp(-x) + normal(0, 0.1)"},
        "model": "a*exp(-k*x)",
        "start": {"a": 1, "k": 0.5},
    }
    fits = {
        "Least squares": linear(2),
        "SGD": linear(2) | {"batch": 1, "order": "shuffle", "steps": 5_000_000},
        "Logistic regression": classes(2),
        "Logistic regression in batches": classes(2) | {"batch": 32, "order": "shuffle", "steps": 100_000},
        "A non-linear fit": curved,
    }
    for name, fit in fits.items():
        path = lesson(bench, 1_000_000, **{"rate": 0.01, "steps": 40} | fit)
        yield slowest(bench, f"{name} on 1,000,000 rows", [path], TOUR)
        yield slowest(bench, "… and a new model, typed in", [path], [" ", "e", *edit_model(bench, path)])

    rivals = [{"label": f"rate {n}", "rate": n / 10_000} for n in range(1, 12)]
    path = cells(bench, {"descent": VALLEY | {"rate": 0.0012, "steps": 100_000}, "compare": rivals})
    yield slowest(bench, "12 runs at 250×70", [path], ["\t", *TOUR], size=LARGE)
    for name, fit in (("least squares", linear(99)), ("logistic", classes(99))):
        path = lesson(bench, 1000, **fit, rate=0.1, steps=2000)
        yield slowest(bench, f"100 parameters at 250×70, {name}", [path], TOUR, size=LARGE)


def digits(bench, **keys):
    path = cells(bench, {"text": "A descent.", "descent": DIGITS | keys})
    path.write_text(path.read_text() + "data.digits.builtin = 'digits'\n")
    return path


def network(bench):
    """The slowest key of that tour with the digits network, its memory when widened, and its charts on a line of 9,600 baud"""
    tracked = {"track": {"slope": "norm(gradient.W)", "dead": "dead.h"}}
    for name, size in (("80×24", (80, 24)), ("250×70", LARGE)):
        yield slowest(bench, f"Its default charts and two tracked formulas at {name}", [digits(bench, **tracked, steps=300)], TOUR, size=size)
        adjusting = [*"i .i", END, "x", END, "e", RIGHT, RIGHT]
        yield slowest(bench, "… with the inspector and the editor", [digits(bench, steps=300)], adjusting, size=size)
    with notebook(bench, digits(bench, constants={"width": 666}, rate=0.002, steps=300)) as terminal:
        terminal.start("quit")
        for key in (END, "+", "t", "t", "i", "i", "l"):
            terminal.press(key), terminal.until(is_idle)
        used = megabytes(terminal)
        yield Alone("Memory at 49,960 parameters, after a change of rate and the ladder", used, 300, "MB")
    for chart in ("images", "weights"):
        with notebook(bench, digits(bench, steps=100_000, charts=[chart, "accuracy"]), baud=9600) as terminal:
            terminal.start("quit"), terminal.send("p")
            end = time.perf_counter() + 5
            while time.perf_counter() < end:
                terminal.read(0.1)
            yield Alone(f"From pause until its {chart} stand still", until_sent(terminal, "p"), 1)


def edit_model(bench, path):
    """The keys that, in the editor, go to the model and add to it."""
    with notebook(bench, path) as terminal:
        terminal.start("quit"), terminal.press("e")
        keys = []
        while not re.search(r"▸ *model", terminal.text()):
            keys.append("\x1b[B")
            terminal.press(keys[-1])
    return [*keys, "\r", " + 1", "\r"]


def reading(bench):
    """Long lessons"""
    paragraph = "Walk **against** the slope $\\frac{dy}{dx} = 2x$, by the slope times the rate, and look again. " * 5
    descent = lambda n: {"function": f"x^2 + {1 + n / 100}*y^2", "start": {"x": 1, "y": 1}, "rate": 0.1}
    essay = {"text": "\n\n".join(f"Part {n}: {paragraph}" for n in range(1000))}
    for work, cell in (("A cell of 90,000 words", essay), ("A descent under as many", essay | {"descent": descent(0)})):
        yield slowest(bench, work, [cells(bench, {"text": "Go on."}, cell)], [*"jjj  k?"])
    path = cells(bench, *({"text": f"{n}. {paragraph}", "descent": descent(n)} for n in range(500)))
    yield slowest(bench, "A lesson of 500 descents", [path], [*"jjj jjj kk"])
    with notebook(bench, path) as terminal:
        yield Alone("… its first frame", terminal.start("quit"))
        save = lambda: path.write_text(path.read_text().replace("Walk", "Step", 1))
        yield Alone("… from a save to its reloading, which polls", terminal.respond(save)[0])
    yield slowest(bench, "The course's menu, and a lesson from it", [], ["m", *"j" * 14, "\r"])


SECTIONS = {section.__name__: section for section in (traffic, latency, start, over_ssh, slow_link, memory, wide, network, reading)}
