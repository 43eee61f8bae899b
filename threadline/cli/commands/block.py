from threadline.cli.text_command import text_command

command = text_command(
    "block", "block", "Record what blocks the work on this machine.", "the migration fails on a fresh database"
)
