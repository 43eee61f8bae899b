"""Data to text, JSON and HTML, with no I/O."""
