from threadline.cli.text_command import text_command

command = text_command("note", "note", "Record anything else worth keeping.", "staging is refreshed on Mondays")
