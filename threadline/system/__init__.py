"""Config, clock, ids, locks, atomic writes and child processes."""
