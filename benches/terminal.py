"""A program in a pseudo-terminal, with someone at its keys."""

import fcntl
import os
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

import pyte

QUESTION, ANSWER = b"\x1b[6n", b"\x1b[1;1R"
# A frame is over once nothing has come for so many seconds.
LULL = 0.003
PATIENCE = 120


class Terminal:
    def __init__(self, command, size=(80, 24), environment=None, answers=True, baud=None):
        """With `answers`, it replies when asked where the cursor is, as real terminals do. With `baud`, it takes output no
        faster than such a line carries it."""
        self.baud, self.unasked = baud, b""
        self.answers, self.screen, self.unshown = answers, pyte.Screen(*size), b""
        self.stream = pyte.ByteStream(self.screen)
        self.line, other = os.openpty()
        fcntl.ioctl(other, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "", "LC_ALL": "C.UTF-8"} | (environment or {})
        self.started = time.perf_counter()
        # In a session of its own, the program cannot reach the terminal that the benchmark runs in.
        self.process = subprocess.Popen(
            list(map(str, command)), stdin=other, stdout=other, stderr=other, env=environment, start_new_session=True
        )
        os.close(other)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        os.close(self.line)
        self.process.wait()

    def read(self, seconds):
        """Some output, or none if there is none for so long."""
        most = 24 if self.baud else 1 << 16
        try:
            output = os.read(self.line, most) if select.select([self.line], [], [], seconds)[0] else b""
        except OSError:
            raise SystemExit(f"{self.process.args[0]} has ended:\n{self.text()}") from None
        if self.baud:
            time.sleep(len(output) * 10 / self.baud)
        # A question may be split between two reads.
        *asked, rest = (self.unasked + output).split(QUESTION)
        self.unasked = rest[-len(QUESTION) :]
        if self.answers and asked:
            os.write(self.line, ANSWER * len(asked))
        self.unshown += output
        return output

    def wait(self):
        """The next output."""
        if output := self.read(PATIENCE):
            return output
        raise SystemExit(f"{self.process.args[0]} has stopped drawing:\n{self.text()}")

    def drain(self):
        """The bytes that come before the next lull."""
        return sum(map(len, iter(lambda: self.read(LULL), b"")))

    def text(self):
        self.stream.feed(self.unshown)
        self.unshown = b""
        return "\n".join(self.screen.display)

    def start(self, word):
        """The seconds from the program's start until it has sent this word."""
        while word.encode() not in self.unshown:
            self.wait()
        seconds = time.perf_counter() - self.started
        # A second frame fills the charts, once the first has shown that the link is fast.
        while self.drain() or self.read(0.05):
            pass
        return seconds

    def respond(self, event):
        """The seconds from `event()` until a frame starts to arrive, and that frame's bytes."""
        while self.read(0):
            pass
        began = time.perf_counter()
        event()
        first = self.wait()
        return time.perf_counter() - began, len(first) + self.drain()

    def send(self, keys):
        os.write(self.line, keys.encode())

    def press(self, keys):
        return self.respond(lambda: self.send(keys))

    def until(self, holds):
        """Waits for a screen of whose text this holds."""
        while not holds(self.text()):
            self.wait()
            self.drain()

    def account(self, file, name):
        """A number from Linux's accounts of the process's first thread."""
        lines = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/{file}").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(f"{name}:"))
