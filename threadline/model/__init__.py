"""Events, replay and every rule: pure, with no I/O and no clock."""
