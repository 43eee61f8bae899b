"""Runs every benchmark, or those named: tests/bench [NAME…], or tests/bench NAME ARGUMENT…

Exits 1 when a figure is over its limit.
"""

import importlib
import os
import sys
import time
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
NAMES = ("speed", "clients", "scale", "history", "linear", "commands", "backfill", "radar", "tangents", "accuracy")

sys.path[0] = str(PROJECT)
names, arguments = sys.argv[1:] or NAMES, []
if names[0] not in NAMES:
    sys.exit(f"no such benchmark: {names[0]}; there are {', '.join(NAMES)}")
if not set(names) <= set(NAMES):
    names, arguments = names[:1], names[1:]
over = []
for name in names:
    os.chdir(PROJECT)
    began = time.monotonic()
    if importlib.import_module(f"tests.bench.{name}").main(*arguments):
        over.append(name)
    print(f"({name} took {time.monotonic() - began:.0f} s)\n", flush=True)
sys.exit(f"over a limit: {', '.join(over)}" if over else 0)
