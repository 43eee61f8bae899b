"""Takes out of Claude Code what `install` put there. The threads stay."""

from threadline.actions.install import carry_out, store_folders
from threadline.clients.claude import settings_entries as entries
from threadline.clients.claude import skills
from threadline.clients.claude.settings_plan import Plan
from threadline.model.errors import Failure
from threadline.model.setup import Outcome
from threadline.store.roots import Roots
from threadline.system.config import Config


def uninstall() -> Outcome:
    try:
        folders = store_folders(Roots())
    except Failure:  # a broken config must not keep anyone from leaving
        folders = store_folders(Roots(Config({})))
    by_hand = f"remove the entries that name threadline from {entries.settings_path()} and {entries.servers_path()}"
    outcome = carry_out(lambda: Plan(folders).uninstall(), by_hand)
    skills.remove_empty_folders()
    return outcome
