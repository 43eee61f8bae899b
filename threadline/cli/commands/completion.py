import click
from click.shell_completion import get_completion_class

from threadline.cli import output


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands and thread ids.

    \b
    Example:
      eval "$(threadline completion bash)"    # in ~/.bashrc; likewise for zsh
      threadline completion fish | source     # in config.fish
    """
    completer = get_completion_class(shell)
    assert completer  # click knows all three
    output.say(completer(ctx.find_root().command, {}, "threadline", "_THREADLINE_COMPLETE").source())
