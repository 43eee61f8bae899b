"""Every way of getting the package, each ending in the main job from outside the checkout."""

import json
import shutil
import tarfile
import zipfile

import pytest

import threadline
from tests.support.distribution import INSTALLERS, as_new_user, fresh_clone, python
from tests.support.machine import BIN, PROJECT

pytestmark = pytest.mark.long

SLOW = {"env": INSTALLERS, "timeout": 900}


def start_session(machine, repo, session):
    """What the installed SessionStart entry prints."""
    settings = json.loads((machine.home / ".claude" / "settings.json").read_text())
    ((entry,),) = [group["hooks"] for group in settings["hooks"]["SessionStart"]]
    assert str(PROJECT) not in entry["command"]
    payload = {"session_id": session, "cwd": str(repo), "hook_event_name": "SessionStart", "source": "startup"}
    env = {"CLAUDE_CODE_SESSION_ID": session}
    return machine.run("/bin/sh", "-c", entry["command"], cwd=repo, env=env, input=json.dumps(payload)).stdout


def do_the_main_job(machine, repo):
    machine.run("threadline", "set", "next_action", "Verify live login collisions", cwd=repo)
    assert "Verify live login collisions" in start_session(machine, repo, "first")
    assert (machine.store / "personal" / "FORMAT.md").exists()
    assert (machine.home / ".claude" / "skills" / "wrap-up" / "SKILL.md").exists()
    machine.run("threadline", "doctor")


def make_venv(machine, version):
    as_new_user(machine)
    venv = machine.home / "it's a venv"
    machine.run(python(version), "-m", "venv", "--without-pip", venv)
    machine.env["PATH"] = f"{venv}/bin:/usr/bin:/bin"
    return venv / "bin" / "python"


@pytest.mark.parametrize("version", ["3.11", "3.13", "conda"])
def test_a_wheel_built_from_the_sdist_and_then_pip_from_git(machine, repo, version):
    clone = fresh_clone(machine)
    machine.run(BIN / "uv", "build", "--python", python(version), "--out-dir", machine.home / "dist", clone, **SLOW)
    (sdist,), (wheel,) = machine.home.glob("dist/*.tar.gz"), machine.home.glob("dist/*.whl")
    hook = (PROJECT / "hooks" / "threadline-hook").read_bytes()
    with tarfile.open(sdist) as source, zipfile.ZipFile(wheel) as built:
        member = source.getmember(f"{sdist.name.removesuffix('.tar.gz')}/threadline/hooks/threadline-hook")
        assert member.isfile() and source.extractfile(member).read() == hook
        assert built.read("threadline/hooks/threadline-hook") == hook
        assert set(machine.git(clone, "ls-files", "threadline").splitlines()) <= set(built.namelist())
    interpreter = make_venv(machine, version)
    machine.run(BIN / "uv", "pip", "install", "--python", interpreter, wheel, **SLOW)
    machine.run("threadline", "install")
    do_the_main_job(machine, repo)
    detach = "from threadline.system.process import start_detached; start_detached(['/bin/sh', '-c', ':'])"
    machine.run(interpreter, "-c", detach)  # as `board` and `dive` do

    # The dependencies stay, which spares pip most of a minute.
    machine.run(BIN / "uv", "pip", "uninstall", "--python", interpreter, "threadline", **SLOW)
    assert start_session(machine, repo, "while-removed") == ""
    machine.run(BIN / "pip", "--python", interpreter, "install", f"git+file://{clone}", **SLOW)
    shutil.rmtree(clone)
    do_the_main_job(machine, repo)


@pytest.mark.parametrize(("tool", "folder"), [("uv", "uv/tools"), ("pipx", "pipx/venvs"), (None, "threadline/venv")])
def test_install_sh_uses_what_the_machine_has_and_upgrades_in_place(machine, repo, tool, folder):
    clone = fresh_clone(machine, "my clone")
    as_new_user(machine, *filter(None, [tool]))
    # pip reads this 0 as "do not compile", which halves its time.
    slow = SLOW | {"env": INSTALLERS | {"PIP_NO_COMPILE": "0", "THREADLINE_INSTALLER": "" if tool else "venv"}}
    with_bin = machine.env["PATH"]
    machine.env |= {"PATH": with_bin.partition(":")[2], "SHELL": "/bin/zsh"}
    printed = machine.run(clone / "install.sh", **slow).stdout
    assert printed.endswith("""echo 'export PATH="$HOME/.local/bin:$PATH"' >> ~/.zshrc\n""")
    machine.env["PATH"] = with_bin
    assert folder in str((machine.home / ".local" / "bin" / "threadline").resolve())
    do_the_main_job(machine, repo)
    settings = (machine.home / ".claude" / "settings.json").read_text()

    with (clone / "threadline" / "skills" / "wrap-up" / "SKILL.md").open("a") as skill:
        skill.write("A newer line.\n")
    printed = machine.run(clone / "install.sh", **slow).stdout
    shutil.rmtree(clone)
    assert (machine.home / ".claude" / "skills" / "wrap-up" / "SKILL.md").read_text().endswith("A newer line.\n")
    assert (machine.home / ".claude" / "settings.json").read_text() == settings
    assert "Verify live login collisions" in start_session(machine, repo, "upgraded")

    machine.run("threadline", "uninstall")
    machine.run("/bin/sh", "-c", printed.split("after that: ")[1].splitlines()[0], **slow)
    assert not (machine.home / ".local" / "bin" / "threadline").exists() and len(machine.thread_ids()) == 1


@pytest.mark.parametrize("command", ["uv tool install", "pipx install"])
def test_one_line_from_a_git_url_needs_no_clone(machine, repo, command):
    clone = fresh_clone(machine)
    as_new_user(machine, command.split()[0])
    line = f"{command} git+file://{clone} && threadline install"
    machine.run("/bin/sh", "-c", line, **SLOW | {"env": INSTALLERS | {"PIP_NO_COMPILE": "0"}})
    shutil.rmtree(clone)
    do_the_main_job(machine, repo)


def test_install_sh_changes_no_settings_when_the_package_cannot_be_installed(machine):
    clone = fresh_clone(machine)
    as_new_user(machine, "uv")
    (clone / "pyproject.toml").write_text("[broken")
    done = machine.run(clone / "install.sh", env=INSTALLERS | {"THREADLINE_INSTALLER": "uv"}, code=1)
    assert "could not be installed" in done.stderr and not (machine.home / ".claude").exists()


def test_pip_upgrades_from_a_git_url_with_each_commit_and_a_tag_names_a_release(machine):
    clone = fresh_clone(machine)
    interpreter = make_venv(machine, "3.11")

    def upgraded():
        pip = [BIN / "pip", "--python", interpreter]
        machine.run(*pip, "install", "--no-deps", "--upgrade", f"git+file://{clone}", **SLOW)
        return machine.run(interpreter, "-c", "import threadline; print(threadline.__version__)").stdout.strip()

    assert upgraded().startswith(threadline.__version__)
    assert machine.commit(clone, "threadline/newer.py")[:7] in upgraded()
    machine.git(clone, "tag", "v9.1.0")
    assert upgraded() == "9.1.0"
