#!/usr/bin/env python3
"""Runs downhill and its peers side by side on the same work, and prints the ratios against the goals as Markdown.

    python3 benches/compare.py [SECTION ...]

It builds a release binary and installs the Python peers under target/. Needs Python 3.11 and a Unix.
"""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from measure import ROOT, Bench, print_table

# Each module has SECTIONS: a name for each function that takes a `Bench` and yields rows, `Versus` or `Alone`.
MODULES = ["headless", "networks", "keys", "limits"]
PEERS = ["jax", "numpy", "pandas", "pyte", "scikit-learn"]


def enter_peers_environment():
    """Starts this script again with a Python that has the peers, and with OpenBLAS left to tune itself."""
    home = ROOT / "target" / "peers"
    if Path(sys.prefix).resolve() == home.resolve():
        return
    python = home / "bin" / "python"
    if not python.exists():
        venv.create(home, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *PEERS], check=True)
    os.execve(python, [python, *sys.argv], {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")})


def main():
    enter_peers_environment()
    sections = {name: rows for module in MODULES for name, rows in importlib.import_module(module).SECTIONS.items()}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(sections)}; by default all")
    parser.add_argument("--binary", type=Path, help="measure this downhill, instead of building one")
    parser.add_argument("--repeats", type=int, default=3, help="each time is the best of so many (default 3)")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(sections):
        parser.error(f"there is no section {', '.join(unknown)}: choose from {', '.join(sections)}")
    if not arguments.binary:
        subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    binary = (arguments.binary or ROOT / "target" / "release" / "downhill").resolve()
    for name in arguments.sections or sections:
        with tempfile.TemporaryDirectory() as folder:
            print(f"### {sections[name].__doc__}\n")
            print_table(sections[name](Bench(binary, Path(folder), arguments.repeats)))


if __name__ == "__main__":
    main()
