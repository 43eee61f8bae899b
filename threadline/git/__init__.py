"""Read-only questions to git: where am I, what is unsaved, is it merged."""
