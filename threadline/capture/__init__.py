"""From a session's steps to what is kept of them: pure, with no I/O and no clock."""
