"""threadline keeps where a piece of work stands, so that the next session can go on from there."""
