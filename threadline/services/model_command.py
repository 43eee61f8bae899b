"""The optional `model_command`: a prompt goes in on standard input, and the answer comes out."""

import os
import re
import subprocess
import tempfile
import time

from threadline.services.environment import without_session
from threadline.system import process
from threadline.text.errors import ThreadlineError
from threadline.text.inert import inert
from threadline.text.secrets import scrub
from threadline.text.strings import TEXT_LIMIT, decode, excerpt, valid_unicode

FOLDER_PREFIX = "threadline-model-"
_MOST_OUTPUT = 4 << 20
# What a reasoning model prints before its reply. If it was cut off, there is no reply.
_REASONING = re.compile(
    r"""  ^[ ]*<(think|thinking)> .*? (?:</\1>|\Z)
        | \A .*? ^</think>                                    # the chat template held the opening tag
        | ^Thinking\.\.\.$ .*? (?:^\.\.\.done[ ]thinking\.|\Z)  # Ollama
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


class Failed(ThreadlineError):
    """Its cause quotes nothing of the prompt."""


def ask(command: str, prompt: str, timeout: float = 90) -> str | None:
    """None when there is no command, or it fails, is late or says nothing."""
    if not command:
        return None
    try:
        return answer(command, prompt, timeout) or None
    except Failed:
        return None


def answer(command: str, prompt: str, timeout: float) -> str:
    """The model's final reply, without its reasoning. It is untrusted text."""
    prompt = inert(valid_unicode(prompt))
    try:
        done = _run(command, prompt.encode(), timeout)
    except TimeoutError:
        raise Failed(f"model_command did not answer in {timeout:.0f} s") from None
    except (OSError, ValueError) as error:
        raise Failed(f"model_command failed: {error}") from None
    if done.returncode:
        last = decode((done.stderr.strip() or done.stdout)[-2000:]).strip().rpartition("\n")[2]
        said = "" if last in prompt else f": {excerpt(scrub(last)[0], 200)}"
        raise Failed(f"model_command exited with {done.returncode}{said}")
    return _REASONING.sub("", decode(done.stdout)).strip()[-TEXT_LIMIT:]


def _run(command: str, prompt: bytes, timeout: float) -> subprocess.CompletedProcess[bytes]:
    """Run the command within its time and its output's limit. Nothing that it starts outlives it."""
    # Hooks are off, and the folder's name tells a backfill that the transcript is not anyone's work.
    environment = without_session() | {"THREADLINE_OFF": "1"}
    deadline = time.monotonic() + timeout
    # Files, since what the command leaves running would hold a pipe open.
    with (
        tempfile.TemporaryDirectory(prefix=FOLDER_PREFIX, ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as stdin,
        tempfile.TemporaryFile() as stdout,
        tempfile.TemporaryFile() as stderr,
    ):
        stdin.write(prompt)
        stdin.seek(0)
        child = subprocess.Popen(
            command, shell=True, cwd=folder, env=environment, stdin=stdin, stdout=stdout, stderr=stderr, process_group=0
        )
        try:
            while child.poll() is None:
                if time.monotonic() > deadline:
                    raise TimeoutError
                if any(os.fstat(file.fileno()).st_size > _MOST_OUTPUT for file in (stdout, stderr)):
                    raise OSError(f"it printed more than {_MOST_OUTPUT:,} bytes")
                time.sleep(0.01)
        finally:
            process.kill_group(child)
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(
            command, child.returncode, stdout.read(_MOST_OUTPUT), stderr.read(_MOST_OUTPUT)
        )
