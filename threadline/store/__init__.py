"""Logs, projections, the index and roots."""
