"""The folder of a hook whose payload has no `cwd`.

It is never the process's own. Cursor runs hooks in `~/.claude`, which would put any work in the default root.
"""

from threadline.clients.hook_input import HookInput
from threadline.git.place import locate
from threadline.sessions import state_files
from threadline.store.roots import Roots
from threadline.system import paths
from threadline.text.errors import ThreadlineError


def folder_of(payload: HookInput) -> str:
    """Where the session was last seen, or else the first folder that its editor has open.

    Raises ThreadlineError when there is neither, or when the open folders leave the root in doubt.
    """
    roots = Roots()
    root_names = {roots.containing(folder, *locate(folder).anchors).name for folder in payload.open_folders}
    if len(root_names) > 1:
        listed = " and ".join(sorted(root_names))
        raise ThreadlineError(f"the session has folders of the roots {listed} open, so nothing was recorded")
    session = state_files.load(payload.session_id)
    last_seen_in = session.where.cwd if session else ""
    if not payload.open_folders:
        if not last_seen_in:
            raise ThreadlineError("the hook's input names no folder, so nothing was recorded")
        return last_seen_in
    if last_seen_in and any(paths.contains(folder, last_seen_in) for folder in payload.open_folders):
        return last_seen_in
    return payload.open_folders[0]
