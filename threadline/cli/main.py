"""The `threadline` command in click: loads one subcommand, and turns every error into a cause and a mend."""

import importlib
from typing import NoReturn

import click

from threadline.cli import ending
from threadline.cli.typed import ALIASES
from threadline.text.errors import UsageError

# Each heading of --help, its module in `commands/`, and its commands.
GROUPS = {
    "Record": ("record", "set next rename decide wait block ask note resolve link"),
    "Correct": ("correct", "undo move redact"),
    "Threads": ("threads", "new attach detach close reopen state resume refresh"),
    "Look": ("look", "board brief show log versions search recap statusline radar ui"),
    "Tangents": ("tangents", "dive suggest park dead-end merge graduate scout review"),
    "Notes": ("notes", "summarize"),
    "Exchange": ("exchange", "export import backfill mcp"),
    "Set up": ("setup", "demo install uninstall doctor root fetch-model completion help"),
}
_WORDS_FOR_REDACT = ("delete", "forget", "remove", "rm", "erase", "purge", "prune")
_REDACT_HINT = """threadline redact ID [TEXT]          # remove a thread, or a text in it, for good
threadline redact --older-than 90d   # remove what was said in finished threads
threadline close ID                  # only take a thread off the board"""
_EVERY_DAY = ("board", "show", "next", "decide", "wait", "resume", "search", "done")
_MODULES = {name: module for module, names in GROUPS.values() for name in names.split()}


class LazyGroup(click.Group):
    """`dead-end` is the `dead_end_command` of its module, which is imported only when it is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_MODULES, *ALIASES]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if (cmd_name := ALIASES.get(cmd_name, cmd_name)) not in _MODULES:
            return None
        module = importlib.import_module(f"threadline.cli.commands.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name.replace('-', '_')}_command")
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_board = not args or (args[0].startswith("-") and args[0] not in ("--help", "-h", "--version"))
        return super().parse_args(ctx, ["board", *args] if is_board and not ctx.resilient_parsing else args)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES | ALIASES and not ctx.resilient_parsing:
            if args[0] in _WORDS_FOR_REDACT:
                raise UsageError(f"there is no command {args[0]!r}", _REDACT_HINT)
            import difflib

            near = difflib.get_close_matches(args[0], _MODULES | ALIASES, 1)
            raise UsageError(f"there is no command {args[0]!r}", " ".join(("threadline", *near, "--help")))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups = {heading: names.split() for heading, (_, names) in GROUPS.items()}
        for heading, names in (groups if ctx.meta.get("every command") else {"Every day": list(_EVERY_DAY)}).items():
            commands = [(name, command) for name in names if (command := self.get_command(ctx, name))]
            with formatter.section(heading):
                formatter.write_dl([(name, command.get_short_help_str(64)) for name, command in commands])
        formatter.write_paragraph()
        same = ", ".join(f"{alias} is {name}" for alias, name in ALIASES.items())
        formatter.write_text(
            f"Also: {same}."
            if ctx.meta.get("every command")
            else "To try it: threadline demo. To set up: threadline install. Every command: threadline help --all"
        )


@click.group("threadline", cls=LazyGroup)
@click.help_option("--help", "-h")
@click.version_option(package_name="threadline", message="threadline %(version)s")
def cli() -> None:
    """Keep what a piece of work was about to do, had ruled out and was waiting for. Alone, it shows the board.

    \b
    Example:
      threadline next 'verify the live login collisions'
    """


def main() -> NoReturn:
    try:
        code = cli.main(prog_name="threadline", standalone_mode=False, windows_expand_args=False)
    except click.Abort:
        ending.fail("interrupted", "", 1)
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "threadline"
        ending.fail(error.format_message().partition("\n\n")[0], f"{path} --help", 2)
    except click.ClickException as error:
        ending.fail(error.format_message(), "", error.exit_code)
    except Exception as error:
        ending.fail_with(error)
    ending.succeed(code if isinstance(code, int) else 0)
