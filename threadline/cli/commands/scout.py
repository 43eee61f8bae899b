from typing import Any

import click

from threadline.cli import options, output
from threadline.model.errors import Failure
from threadline.system import config


@click.command("scout")
@click.option("--dry-run", is_flag=True, help="Print the digest, and add nothing.")
@options.root_option
@options.json_option
def command(dry_run: bool, as_json: bool, **shared: Any) -> None:
    """Read the configured sources, and add at most five drafts.

    The sources and the rubric are under [scout] in config.toml.

    \b
    Example:
      threadline scout --dry-run
    """
    from threadline.actions.scout import scout
    from threadline.views import scout as view

    digest = scout(options.call_from(shared), dry_run=dry_run)
    if as_json:
        output.say_json(view.digest_json(digest))
    else:
        output.say(view.digest_text(digest, output.style()))
    if len(digest.failures) == digest.sources:
        raise Failure("no source could be read", f"check the network, or: $EDITOR {config.path()}")
