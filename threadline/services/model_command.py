"""The optional `model_command`: a prompt goes in on standard input, and the answer comes out."""

import tempfile

from threadline.services.environment import without_session
from threadline.system import process
from threadline.system.config import Config
from threadline.text.errors import ThreadlineError
from threadline.text.secrets import scrub
from threadline.text.strings import TEXT_LIMIT, decode, excerpt, valid_unicode

FOLDER_PREFIX = "threadline-model-"
_MOST_OUTPUT = 4 << 20
# What the command leaves running would hold its output open.
_SCRIPT = """cd "$1" || exit; /bin/sh -c "$2"; code=$?; trap '' TERM; kill -TERM 0; exit $code"""


class Failed(ThreadlineError):
    """Its cause quotes nothing of the prompt."""


def ask(config: Config, prompt: str, timeout: float = 90) -> str | None:
    """None when no command is set, or it fails, is late or says nothing."""
    try:
        return (answer(config, prompt, timeout) or None) if config.model_command.strip() else None
    except Failed:
        return None


def answer(config: Config, prompt: str, timeout: float) -> str:
    """It is untrusted text."""
    try:
        # Hooks are off, and the folder's name tells a backfill that the transcript is not anyone's work.
        with tempfile.TemporaryDirectory(prefix=FOLDER_PREFIX, ignore_cleanup_errors=True) as folder:
            done = process.run(
                ["/bin/sh", "-c", _SCRIPT, "sh", folder, config.model_command],
                timeout=timeout,
                env=without_session() | {"THREADLINE_OFF": "1"},
                stdin=valid_unicode(prompt).encode(),
                confined_to=_MOST_OUTPUT,
            )
    except TimeoutError:
        raise Failed(f"model_command did not answer in {timeout:.0f} s") from None
    except (OSError, ValueError) as error:
        raise Failed(f"model_command failed: {error}") from None
    if done.code:
        last = decode((done.err.strip() or done.out)[-2000:]).strip().rpartition("\n")[2]
        said = "" if last in prompt else f": {excerpt(scrub(last)[0], 200)}"
        raise Failed(f"model_command exited with {done.code}{said}")
    return decode(done.out[:TEXT_LIMIT]).strip()
