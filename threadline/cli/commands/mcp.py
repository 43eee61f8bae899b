import click


@click.command("mcp")
def command() -> None:
    """Serve threads to any agent, over MCP on stdio.

    `threadline install` registers it with Claude Code.

    \b
    Example:
      codex mcp add threadline -- threadline mcp
    """
    from threadline.mcp.server import serve  # the SDK is slow to import, and --help loads every command

    serve()
