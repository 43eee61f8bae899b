"""Programs and services beyond this machine's store: gh, pages, feeds, the launcher and the model command."""
