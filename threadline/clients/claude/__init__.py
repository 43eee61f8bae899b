"""Claude Code's payloads, transcripts and settings, and tend's notes."""
