"""The optional `model_command`: a prompt goes in on standard input, and the answer comes out."""

import shlex
import tempfile

from threadline.services.environment import without_session
from threadline.system import process
from threadline.system.config import Config
from threadline.text.strings import TEXT_LIMIT, decode, valid_unicode

FOLDER_PREFIX = "threadline-model-"


def ask(config: Config, prompt: str, timeout: float = 90) -> str | None:
    """None when no command is set, or it fails, is late or says nothing. The answer is untrusted text."""
    if not config.model_command.strip():
        return None
    try:
        # Hooks are off, and the folder's name tells a backfill that the transcript is not anyone's work.
        with tempfile.TemporaryDirectory(prefix=FOLDER_PREFIX, ignore_cleanup_errors=True) as folder:
            done = process.run(
                ["/bin/sh", "-c", f"cd {shlex.quote(folder)} || exit\n{config.model_command}"],
                timeout=timeout,
                env=without_session() | {"THREADLINE_OFF": "1"},
                stdin=valid_unicode(prompt).encode(),
            )
    except (OSError, ValueError):
        return None
    return (decode(done.out[:TEXT_LIMIT]).strip() or None) if done.code == 0 else None
