import click

from threadline.actions.uninstall import uninstall
from threadline.cli import options, output
from threadline.system import paths
from threadline.views.install import uninstall_text


@click.command("uninstall")
@options.json_option
def command(as_json: bool) -> None:
    """Take threadline out of Claude Code. The threads stay.

    \b
    Example:
      threadline uninstall
    """
    outcome = uninstall()
    if as_json:
        output.say_json({"changed": outcome.changed, "store": paths.store_home()})
    else:
        output.say(uninstall_text(outcome, paths.store_home()))
