"""Starts the command line."""

import gc
from typing import NoReturn


def run() -> NoReturn:
    # Start-up and exit make little garbage, and looking for it there costs a tenth of a short command.
    gc.disable()
    from threadline.cli.main import main

    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
