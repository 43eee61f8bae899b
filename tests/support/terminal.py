"""What a command prints on a terminal of some width."""

import fcntl
import os
import pty
import struct
import subprocess
import termios

from tests.support.machine import BIN


def on_a_terminal(machine, *args, columns=80, env=None):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
    machine.configure("auto_refresh = false")
    subprocess.run([BIN / "threadline", *args], stdout=theirs, env=machine.env | (env or {}), check=True)
    os.close(theirs)
    printed = os.read(ours, 65536).decode()
    os.close(ours)
    return printed
