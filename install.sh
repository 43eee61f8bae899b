#!/bin/sh
# Installs threadline for this user, sets it up in each client that it finds, and checks the result. Run it again to upgrade.
# It uses the first of uv, pipx and a private venv that works; THREADLINE_INSTALLER names one of them.
set -eu

clone=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
package=$clone${THREADLINE_EXTRAS:+[$THREADLINE_EXTRAS]}
bin=$HOME/.local/bin
venv=${XDG_DATA_HOME:-$HOME/.local/share}/threadline/venv

has() { command -v "$1" >/dev/null 2>&1; }
quoted() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }

# Prints a Python that is new enough and passes the check $1. Never a venv's own: that may be deleted with the clone.
find_python() {
    for name in python3 python3.14 python3.13 python3.12 python3.11 /usr/bin/python3; do
        "$name" -I -c "import sys; assert sys.version_info >= (3, 11); $1; print(sys._base_executable)" 2>/dev/null && return
    done
    return 1
}

with_uv() {
    has uv || return 1
    python=$(find_python pass) || python='>=3.11'
    echo "Installing with uv…"
    UV_TOOL_BIN_DIR=$bin uv tool install --quiet --force --reinstall-package threadline --python "$python" "$package" &&
        remove="uv tool uninstall threadline"
}

with_pipx() {
    has pipx && python=$(find_python pass) || return 1
    echo "Installing with pipx…"
    PIPX_BIN_DIR=$bin PIPX_DEFAULT_PYTHON=$python pipx install --force "$package" >/dev/null &&
        remove="pipx uninstall threadline"
}

with_venv() {
    python=$(find_python 'import ensurepip') || return 1
    echo "Installing into $venv…"
    # A venv whose Python has gone, as after an upgrade of the system, is made again.
    "$venv/bin/python" -I -c 'import pip' 2>/dev/null || "$python" -I -m venv --clear "$venv" || return 1
    "$venv/bin/python" -I -m pip install --quiet --disable-pip-version-check --upgrade "$package" &&
        mkdir -p "$bin" && ln -sf "$venv/bin/threadline" "$bin/threadline" &&
        remove="rm -r $(quoted "$venv") $(quoted "$bin/threadline")"
}

case ${1:+arguments}${THREADLINE_INSTALLER:-} in
    '') with_uv || with_pipx || with_venv || true ;;
    uv | pipx | venv) "with_$THREADLINE_INSTALLER" || true ;;
    *)
        echo "Usage: [THREADLINE_INSTALLER=uv|pipx|venv] ./install.sh" >&2
        exit 2
        ;;
esac
if [ -z "${remove:-}" ]; then
    echo "The package could not be installed. It needs uv, pipx, or Python 3.11 or later with venv" >&2
    echo "(Debian and Ubuntu: sudo apt install python3-venv), and a package index. The clients' settings are unchanged." >&2
    exit 1
fi

"$bin/threadline" install
printf 'To remove the program after that: %s\n' "$remove"
echo

cd "$HOME" # some checks are of the current folder, and nobody works in this one
case :$PATH: in
    *:"$bin":* | *:"$bin"/:*) exec "$bin/threadline" doctor ;;
esac
status=0
PATH=$bin:$PATH "$bin/threadline" doctor || status=$?
# shellcheck disable=SC2016,SC2088 # these lines are for the person's shell to expand
case $(uname -s)${SHELL:-} in
    Darwin*/bash) how='echo '\''export PATH="$HOME/.local/bin:$PATH"'\'' >> ~/.bash_profile' ;; # its terminals log in
    */fish) how='fish_add_path ~/.local/bin' ;;
    */zsh) how='echo '\''export PATH="$HOME/.local/bin:$PATH"'\'' >> ~/.zshrc' ;;
    */bash) how='echo '\''export PATH="$HOME/.local/bin:$PATH"'\'' >> ~/.bashrc' ;;
    *) how='echo '\''export PATH="$HOME/.local/bin:$PATH"'\'' >> ~/.profile' ;;
esac
printf '\nOne step is left: these checks ran with %s on the PATH, and your shell does not have it yet.\n' "$bin"
printf 'Run this, then open a new terminal:\n  %s\n' "$how"
exit "$status"
