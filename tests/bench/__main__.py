"""Runs every benchmark, or the one named with its arguments. Exits 1 when a figure is over its limit."""

import importlib
import os
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
NAMES = ("speed", "clients", "released", "scale", "linear", "backfill", "radar", "tangents", "accuracy")

sys.path[0] = str(PROJECT)
if sys.argv[1:] and sys.argv[1] not in NAMES:
    sys.exit(f"no such benchmark: {sys.argv[1]}; there are {', '.join(NAMES)}")
over = False
for name in sys.argv[1:2] or NAMES:
    os.chdir(PROJECT)
    over |= bool(importlib.import_module(f"tests.bench.{name}").main(*sys.argv[2:]))
sys.exit(int(over))
