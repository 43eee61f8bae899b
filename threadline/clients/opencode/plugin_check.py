"""What keeps OpenCode 2 from loading a plugin that version 1 would load."""

import os
import shlex
from collections.abc import Iterator

from threadline.clients.setup.checks import strings_at
from threadline.clients.setup.report import Problem
from threadline.clients.setup.settings_file import content_of
from threadline.clients.setup.wiring import Part, is_foreign
from threadline.system import process

_SECONDS_TO_ANSWER = 10


def version_2_problems(plugin: str, config: Part) -> list[Problem]:
    problems = list(_obstacles(plugin, config))
    return problems if problems and _is_version_2() else []


def _obstacles(plugin: str, config: Part) -> Iterator[Problem]:
    content = content_of(plugin)
    if content and is_foreign(content) and b"export default" not in content:
        mend = f"mv {shlex.quote(plugin)} ~ && threadline install --client opencode"
        yield f"OpenCode 2 refuses {plugin}, which you have edited: it has no default export", mend
    if "-threadline" in strings_at(config.load().data(), ("plugins",)):
        yield f'"-threadline" in {config.path} turns the plugin off', f"$EDITOR {shlex.quote(config.path)}"
    folder = os.environ.get("OPENCODE_CONFIG_DIR")
    if folder and not os.path.exists(f"{folder}/plugins/threadline.js"):
        plugins = shlex.quote(f"{folder}/plugins")
        mend = f"mkdir -p {plugins} && ln -s {shlex.quote(plugin)} {plugins}"
        yield f"with OPENCODE_CONFIG_DIR set, OpenCode 2 looks for the plugin only in {folder}", mend


def _is_version_2() -> bool:
    """Version 1 prints the number alone."""
    try:
        answer = process.run(["opencode", "--version"], timeout=_SECONDS_TO_ANSWER)
    except OSError:
        return False
    return answer.stdout.startswith(b"opencode v")
