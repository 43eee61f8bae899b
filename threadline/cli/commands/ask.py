from threadline.cli.text_command import text_command

command = text_command("ask", "question", "Record an open question for the owner.", "may we drop the v1 endpoint?")
