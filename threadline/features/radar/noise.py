"""What the radar leaves out: build output, other people's code, and what the person said to ignore."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

_GENERATED_NAMES = """
node_modules bower_components __pycache__ site-packages .venv .tox .nox .eggs .mypy_cache .pytest_cache .ruff_cache
.hypothesis .ipynb_checkpoints .gradle .next .nuxt .svelte-kit .turbo .parcel-cache .terraform .dart_tool .build .cache
.stack-work .direnv DerivedData htmlcov .DS_Store Thumbs.db .coverage
"""
_TOOL_NAMES = """
.git .local .cargo .rustup .npm .nvm .pyenv .rbenv .asdf .sdkman .oh-my-zsh .m2 .gem .bun .deno .pub-cache .conda
.vscode .vscode-server .cursor .cursor-server .docker .mozilla .Trash .linuxbrew miniconda3 anaconda3 miniforge3
"""
_GENERATED = frozenset(_GENERATED_NAMES.split())
_TOOLS = frozenset(_TOOL_NAMES.split())
_TOOL_PATHS = ("/.claude/plugins", "/.claude/projects", "/.tmux/plugins", "/.vim/plugged", "/.vim/bundle", "/pkg/mod")
_GENERATED_ENDINGS = (".pyc", ".pyo", ".o", ".class", ".egg-info", ".tsbuildinfo", ".swp")
_VENDORED = frozenset({"vendor", "vendored", "third_party", "third-party", "thirdparty", "3rdparty", "Pods", "_deps"})
# These are also names that people give their own folders, so they count only in a checkout, outside its source.
_OUTPUT = frozenset({"build", "_build", "dist", "target", "out", "obj", "coverage", "venv", "deps", "_site"})
_SOURCE = frozenset({"src", "lib", "app", "pkg", "internal", "cmd", "scripts", "tools", "test", "tests"})


def is_noise_file(path: str, tracked: bool) -> bool:
    """Whether a changed path of a checkout is output. Someone chose to track a tracked file, so less is."""
    parts = path.rstrip("/").split("/")
    if any(part in _GENERATED or part.endswith(_GENERATED_ENDINGS) for part in parts):
        return True
    for folder in parts[:-1]:
        if folder in _SOURCE:
            return False
        if folder == "dist" or (not tracked and (folder in _OUTPUT or folder in _VENDORED)):
            return True
    return False


def is_vendored_clone(path: str) -> bool:
    """Whether a repository at this path of a checkout is someone else's, however deep in the source it lies."""
    return any(folder in _VENDORED or folder in _TOOLS for folder in path.rstrip("/").split("/")[:-1])


def is_noise_folder(path: str, *, in_checkout: bool, is_checkout: bool) -> bool:
    """Whether any repository in this folder was put there by a tool."""
    name = path.rpartition("/")[2]
    if name in _GENERATED or name in _TOOLS or path.endswith(_TOOL_PATHS):
        return True
    return (name in _VENDORED and (in_checkout or not is_checkout)) or (name in _OUTPUT and in_checkout)


def is_ignored(path: str, globs: Sequence[str]) -> bool:
    """Whether a glob matches this absolute path or a folder above it. A relative one matches at any depth."""
    patterns = (glob.rstrip("/") if glob.startswith("/") else "*/" + glob.rstrip("/") for glob in globs)
    return any(fnmatchcase(path, pattern) or fnmatchcase(path + "/", pattern + "/*") for pattern in patterns)
