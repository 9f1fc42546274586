"""Timing, and the rows of the tables that compare.py prints."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Bench:
    binary: Path
    folder: Path  # Empty at the start of a section, and removed at its end.
    repeats: int

    def best(self, work):
        """The least seconds that `work()` takes on the clock, and what it returns."""
        times = []
        for _ in range(self.repeats):
            start = time.perf_counter()
            result = work()
            times.append(time.perf_counter() - start)
        return min(times), result

    def command(self, *arguments, through=()):
        """Runs downhill, and returns the file that holds its output."""
        output = self.folder / "output"
        environment = os.environ | {"DOWNHILL_STATE_DIR": str(self.folder / "state")}
        words = [*through, self.binary, *map(str, arguments)]
        with output.open("wb") as file:
            done = subprocess.run(words, stdout=file, stderr=subprocess.PIPE, env=environment, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"downhill {arguments[0]} failed:\n{done.stderr}")
        return output

    def seconds(self, *arguments):
        """The time of a whole command, from its start to its exit."""
        return self.best(lambda: self.command(*arguments))[0]

    def descend(self, *arguments):
        """The time of a whole `run` or `try`, and the run that it prints."""
        seconds, output = self.best(lambda: self.command(*arguments, "--format", "json"))
        return seconds, json.loads(output.read_text())["runs"][0]


@dataclass
class Versus:
    """The same work done by both, in a unit where less is better. The goal is the least ratio that is wanted."""

    work: str
    ours: float
    peer: str
    theirs: float
    goal: float | None = None
    unit: str = "s"

    HEADER = ("Work", "downhill", "Peer", "Ratio", "Goal")

    def cells(self):
        ratio = self.theirs / self.ours
        goal = verdict(f"{self.goal:g}×", ratio >= self.goal) if self.goal else ""
        peer = f"{self.peer}: {amount(self.theirs, self.unit)}"
        return self.work, amount(self.ours, self.unit), peer, f"{ratio:.1f}×", goal


@dataclass
class Alone:
    """Work that no peer does. The goal is the most that it may take."""

    work: str
    ours: float
    goal: float | None = None
    unit: str = "s"

    HEADER = ("Work", "downhill", "Goal")

    def cells(self):
        goal = verdict(amount(self.goal, self.unit), self.ours <= self.goal) if self.goal else ""
        return self.work, amount(self.ours, self.unit), goal


def amount(value, unit):
    if unit == "s" and value < 1:
        value, unit = 1000 * value, "ms"
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def verdict(goal, met):
    return f"{goal}: {'met' if met else '**missed**'}"


def print_table(rows):
    """Prints each row as it is measured. A row of another kind starts a new table."""
    header = None
    for row in rows:
        if row.HEADER != header:
            print("\n" if header else "", end="")
            header = row.HEADER
            print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
        print(f"| {' | '.join(row.cells())} |", flush=True)
    print()
