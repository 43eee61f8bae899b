"""The terminal UI, over the same actions as the CLI."""
