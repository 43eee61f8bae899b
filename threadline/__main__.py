"""Starts the command line."""

import gc
import os
import sys


def run() -> None:
    # Start-up and exit make little garbage, and looking for it there costs a tenth of a short command.
    gc.disable()
    if sys.argv[1:] == ["statusline"]:
        from threadline.hooks.statusline import print_statusline

        print_statusline()
        os._exit(0)
    from threadline.cli.start import main

    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
