"""How a command ends: its exit code, and for an error its cause and its mend. Click and the plugin share it.

What only an error needs is imported then, since `decide`, `board` and `dive` are timed.
"""

import os
import sys
from collections.abc import Callable
from typing import NoReturn

from threadline.cli import output
from threadline.render.style import one_line
from threadline.store.logs import passed_over
from threadline.text.errors import ThreadlineError

_NEED_EVERY_LOG = ("search", "suggest", "review", "radar", "export")


def after(command: Callable[[], object]) -> NoReturn:
    """Run a command that click did not start, and end as click would."""
    try:
        command()
    except KeyboardInterrupt:
        print(file=sys.stderr)
        fail("interrupted", "", 1)
    except BrokenPipeError:  # as after `| head`
        os._exit(1)
    except Exception as error:
        fail_with(error)
    code = _report_unread_logs()
    os._exit(code)  # all is written, and taking the interpreter apart would add a twentieth to the time


def succeed(code: int = 0) -> NoReturn:
    sys.exit(_report_unread_logs() or code)


def _report_unread_logs() -> int:
    """Name each log that the command went on without. Returns 1 if its answer rests on all of them, else 0."""
    command = "".join(sys.argv[1:2])
    if command != "doctor":
        for error in passed_over.values():
            output.warn(f"{one_line(error.cause)}, so its thread may be missing or out of date")
    return 1 if passed_over and command in _NEED_EVERY_LOG else 0


def fail_with(error: Exception) -> NoReturn:
    from threadline.render.failure import as_failure

    if os.environ.get("THREADLINE_DEBUG") and not isinstance(error, (ThreadlineError, OSError)):
        raise error
    failure = as_failure(error, "run it again with THREADLINE_DEBUG=1 to see where")
    fail(failure.cause, _hint_for(failure), failure.exit_code)


def fail(cause: str, hint: str, code: int) -> NoReturn:
    from threadline.render.failure import failure_text

    output.warn(failure_text(ThreadlineError(cause, hint)))
    sys.exit(code)


def _hint_for(error: ThreadlineError) -> str:
    if not (choices := getattr(error, "choices", None)):
        return error.hint
    import shlex

    from threadline.text.secrets import scrub

    verb, *rest = (scrub(word)[0] for word in sys.argv[1:])
    return "\n".join(shlex.join(["threadline", verb, "--thread", choice, *rest]) for choice in choices)
