import os
import sys
from typing import Any

import click

from threadline.cli import options
from threadline.model.errors import Failure


@click.command("ui")
@options.root_option
def command(**shared: Any) -> None:
    """Browse, resume and share threads, catch ideas and sort drafts.

    \b
    Example:
      threadline ui
    """
    if not all(map(os.isatty, (0, 1, 2))) or os.environ.get("TERM") == "dumb":
        raise Failure("ui needs a terminal, and there is none here", "threadline board")
    root = options.call_from(shared).root
    root.require()
    from threadline.tui.app import ThreadlineApp  # Textual is slow to import, and --help loads every command

    app = ThreadlineApp(root)
    launch = app.run()
    if app.crash:
        raise app.crash
    if launch:
        sys.stdout.flush()
        launch.take_over()
