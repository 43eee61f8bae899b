from threadline.sessions.caller import command_caller
from threadline.sessions.context import enter


def context(**changes):
    """As a command run in this process would have it."""
    return enter(command_caller().but(**changes))
