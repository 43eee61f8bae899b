"""What Claude Code's hooks run."""
