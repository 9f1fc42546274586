#!/usr/bin/env python3
"""Runs the Python that lesson 12 shows, and holds the lesson to what the real libraries print.

    pip install numpy scikit-learn torch
    python3 benches/lesson12.py target/release/downhill

Each block must print its own `# prints` comments, and each printed line must be the parameters of one of the lesson's
`expect`s, which `downhill check` then verifies. Needs Python 3.11.
"""

import argparse
import contextlib
import io
import re
import subprocess
import sys
import tempfile
import tomllib
from importlib.metadata import version
from pathlib import Path

LESSON = Path(__file__).resolve().parent.parent / "lessons" / "12-real-tools.toml"


def programs(cells):
    """Each block of Python with its cell's id, in the order that a learner meets them."""
    for cell in cells:
        prose = cell["text"] + cell.get("quiz", {}).get("why", "")
        for code in re.findall(r"```python\n(.*?)```", prose, re.DOTALL):
            yield cell["id"], code


def printed(code, names):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(code, names)  # noqa: S102 - running the lesson's own code is the point
    return output.getvalue().splitlines()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("downhill", help="the downhill program")
    downhill = parser.parse_args().downhill

    cells = tomllib.loads(LESSON.read_text(encoding="utf-8"))["cell"]
    claims = [list(claim.get("parameters", {}).values()) for cell in cells for claim in cell.get("expect", [])]
    table = subprocess.check_output([downhill, "data", LESSON, "penguins"])
    print(", ".join(f"{library} {version(library)}" for library in ("numpy", "scikit-learn", "torch")))

    names, failed = {}, False
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("penguins.csv").write_bytes(table)
        for cell, code in programs(cells):
            lines, shown = printed(code, names), re.findall(r"^# prints (.*)", code, re.MULTILINE)
            if lines != shown:
                fault = f"the lesson shows {shown}"
            elif any([float(word) for word in line.split()] not in claims for line in lines):
                fault = "no `expect` holds these numbers"
            else:
                fault = ""
            failed |= bool(fault)
            print(f"{'FAILED' if fault else 'ok':6} {cell:13} {'; '.join(lines)} {fault}".rstrip(), flush=True)
    return subprocess.call([downhill, "check", LESSON]) or int(failed)


if __name__ == "__main__":
    sys.exit(main())
