"""Markdown in and out."""

from threadline.actions.obsidian_export import Exported, export_notes
from threadline.actions.obsidian_import import Imported, import_notes

__all__ = ["Exported", "Imported", "export_notes", "import_notes"]
