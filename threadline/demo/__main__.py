"""Runs the demo from a clone, with nothing installed."""

import sys

if sys.version_info < (3, 11):  # noqa: UP036 (a stock Mac's python3 is older)
    sys.exit("threadline needs Python 3.11 or later.")

from threadline.demo.story import play
from threadline.text.errors import ThreadlineError

try:
    play()
except ThreadlineError as error:
    sys.exit(f"threadline: {error.cause}")
