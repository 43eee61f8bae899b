"""The commands under Record: what a person or an agent says about the work."""

from threadline.cli.verb_command import verb_command

set_command = verb_command("set")
next_command = verb_command("next")
rename_command = verb_command("rename")
decide_command = verb_command("decide")
wait_command = verb_command("wait")
block_command = verb_command("block")
ask_command = verb_command("ask")
note_command = verb_command("note")
resolve_command = verb_command("resolve")
link_command = verb_command("link")
