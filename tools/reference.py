"""Writes docs/commands.md from each command's --help: python tools/reference.py"""

from pathlib import Path

import click

from threadline.cli.main import GROUPS, cli

PAGE = Path(__file__).resolve().parents[1] / "docs" / "commands.md"
INTRODUCTION = """# Commands

Generated from `--help` by `tools/reference.py`. Exit codes: 0 done, 1 failed, 2 wrong or ambiguous call.
An error is one line that names the cause, then the command that mends it.
`list` is `board`, `status` is `brief`, and `done` is `close`.
"""


def helps(command: click.Command, parent: click.Context | None = None) -> dict[str, str]:
    """The help of a command and of all below it, by what is typed."""
    context = click.Context(command, parent, command.name, terminal_width=100, max_content_width=100)
    found = {context.command_path: command.get_help(context)}
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if (below := command.get_command(context, name)) and not below.hidden and below.name == name:
                found |= helps(below, context)
    return found


def reference() -> str:
    found, parts = helps(cli), [INTRODUCTION, "| Group | Commands |\n|---|---|"]
    for group, (_, names) in GROUPS.items():
        parts.append(f"| {group} | {', '.join(f'[`{name}`](#threadline-{name})' for name in names.split())} |")
    parts += [f"\n## {path}\n\n```text\n{text}\n```" for path, text in found.items() if path != "threadline"]
    return "\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
