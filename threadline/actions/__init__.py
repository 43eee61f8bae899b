"""What a person or a hook can do, one file per job. Actions return data and print nothing."""
