"""The plugin's `threadline`, which runs the table's verbs with no library installed.

So recording never waits for a download or fails without one. For anything else, and for any wrong call, it exits with
WHOLE_PROGRAM, and `bin/threadline` turns to the whole program.
"""

import sys
from typing import NoReturn

from threadline.cli import ending
from threadline.cli.plain_call import plain_call
from threadline.cli.typed import run_verb

WHOLE_PROGRAM = 99


def main() -> NoReturn:
    call = plain_call(sys.argv[1:])
    if call is None:
        sys.exit(WHOLE_PROGRAM)
    ending.after(lambda: run_verb(*call))
