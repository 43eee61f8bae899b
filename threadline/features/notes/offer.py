"""What `install` proposes, and turning notes on."""

from typing import Any, NamedTuple

from threadline.clients import registry
from threadline.features.notes.prompt import LIMIT
from threadline.store.roots import Roots
from threadline.system import config_edit, process
from threadline.text.known_clients import CLIENTS, client_label


class Offer(NamedTuple):
    command: str
    text: str


def offer(roots: Roots) -> Offer | None:
    """None once the person has chosen, or where there is nothing to run."""
    present = sorted(filter(process.find, CLIENTS), key=lambda name: CLIENTS[name].notes_rank)
    own = roots.config.model_command.strip()
    if any(root.notes is not None for root in roots.all()) or not roots.default.capture or not (own or present):
        return None
    command = own or registry.setup(present[0]).ONE_SHOT
    where = "your model_command" if own else f"{client_label(present[0])}'s model provider, on your account, by"
    whose = f" in the root {roots.default.name}" if roots.config.roots else ""
    return Offer(
        command,
        f"A model can write a handoff note when a session{whose} ends: one call, at most"
        f" {roots.config.notes_per_day} a day.\nUp to {LIMIT:,} characters of what you and the agent said, file names"
        f" and commands, without secrets or tool output,\nwould go to {where}:\n  {command}",
    )


def turn_on(roots: Roots, command: str) -> None:
    """Other roots are left to their owner's own choice."""

    def change(document: Any) -> None:
        if not roots.config.model_command.strip():
            document["model_command"] = command
        (config_edit.root_table(document, roots.default.name) if roots.config.roots else document)["notes"] = True

    with config_edit.alone():
        config_edit.save(config_edit.edited(change))
