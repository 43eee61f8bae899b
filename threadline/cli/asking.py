"""Questions to the person at the terminal."""

import sys

import click


def has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def agrees(question: str) -> bool:
    """Asked on standard error, so that `--json` output stays clean. No is the default."""
    return click.confirm(question, default=False, err=True)
