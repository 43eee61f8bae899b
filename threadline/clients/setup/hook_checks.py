"""Whether each hook is installed once, and does its job."""

from collections.abc import Iterable, Iterator, Mapping

from threadline.clients.setup.merging import our_hooks
from threadline.clients.setup.report import INSTALL, Problem
from threadline.clients.setup.trial import scratch_trial
from threadline.clients.setup.wiring import Hook, Wiring, hook_command


def hook_problems(wiring: Wiring) -> list[Problem]:
    commands = {hook: [hook_command(hook, wiring.client)] for hook in wiring.plugin_hooks}
    for hook, _, entry in our_hooks(wiring.parts[-1].load().data()):
        commands.setdefault(hook, []).append(str(entry["command"]))
    return [(fault, INSTALL) for fault in faults_of(wiring.plugin_hooks or wiring.parts[-1].hooks, commands)]


def faults_of(hooks: Iterable[Hook], commands: Mapping[Hook, list[str]]) -> list[str]:
    """Runs the command that is installed for each hook, and names the hooks that share a fault."""
    # The very first run compiles the package, which on a slow machine can use up a hook's time.
    return list(_try_all(list(hooks), commands)) and list(_try_all(list(hooks), commands))


def _try_all(hooks: list[Hook], commands: Mapping[Hook, list[str]]) -> Iterator[str]:
    events_by_fault: dict[str, list[str]] = {}
    with scratch_trial() as trial:
        for hook in hooks:
            match commands.get(hook, []):
                case [command]:
                    fault = trial.fault_of_hook(hook, command)
                case []:
                    fault = "not installed"
                case _:
                    fault = "installed more than once"
            if fault:
                events_by_fault.setdefault(fault, []).append(hook.event)
    for fault, events in events_by_fault.items():
        which = "every hook" if len(events) == len(hooks) else ", ".join(dict.fromkeys(events))
        yield f"{which}: {fault}"
