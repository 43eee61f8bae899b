"""What the person typed, as far as a hook can tell. It is given the prompt as the model gets it.

Nothing that is kept depends on this: the transcript has the typed words apart.
"""

import re

_CLIENTS_OWN = (
    "<system_notification>",
    "You have not yet marked the task as complete using the task_complete tool",
    "You are now in fleet mode",
)
_COMMAND = re.compile(r'The user (?:explicitly invoked the "/|has requested [^\n]{1,80} via the /)')
_PLAN_MODE = "[[PLAN]] "


def request_in(prompt: str) -> str:
    if prompt.startswith(_CLIENTS_OWN) or _COMMAND.match(prompt):
        return ""
    if prompt.startswith(_PLAN_MODE):
        prompt = prompt.partition("\n\nMy request: ")[2] or prompt.removeprefix(_PLAN_MODE)
    return prompt.strip()
