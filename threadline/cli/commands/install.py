import click

from threadline.actions.install import install
from threadline.cli import options, output
from threadline.views.install import install_text


@click.command("install")
@options.json_option
def command(as_json: bool) -> None:
    """Set threadline up in Claude Code.

    Adds the hooks, the allow rules, the sandbox's write paths, the MCP server and two skills, after a backup.
    It is safe to run again.

    \b
    Example:
      threadline install
    """
    outcome = install()
    if as_json:
        output.say_json(outcome._asdict())
        return
    output.say(install_text(outcome))
