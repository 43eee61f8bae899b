"""Real mounts, since permissions do not stop root."""

import json

import pytest

from tests.support.faults import Namespace
from tests.support.machine import BIN

pytestmark = pytest.mark.long

READS = ("board", "brief kept", "search kept")


@pytest.fixture
def mounts():
    namespace = Namespace("mount")
    yield namespace
    namespace.close()


def fails_with(done, cause):
    return done.returncode == 1 and cause in done.stderr and not done.stdout and "unexpected" not in done.stderr


def reading_works(machine, mounts):
    for command in READS:
        assert "kept words" in mounts.sh(machine, f"threadline {command}").stdout.replace("-", " ")
    return json.loads(mounts.sh(machine, "threadline show kept --json").stdout)


def store_problems(machine, mounts):
    script = "from threadline.features.setup.repair import *; repair(); print(store_problems())"
    return mounts.sh(machine, f"{BIN}/python -c '{script}'").stdout


@pytest.mark.parametrize("mounted", [".threadline", ".threadline/personal"])
def test_a_full_disk(machine, repo, mounts, mounted):
    def run(script, **options):
        return mounts.sh(machine, script, **options)

    run(f"mkdir -p {mounted}; mount -t tmpfs -o size=256k,mode=700 none {mounted}")
    run("threadline note 'kept words'", cwd=repo)
    run(f"cat /dev/zero > {mounted}/ballast", code=1)
    # The start of the first fits in the log's last block, and must not be left there.
    for write in (f"note {'x' * 9000} --thread kept", "new 'another thread'", "redact kept words --yes"):
        assert fails_with(run(f"threadline {write}", code=None), "No space left on device")
    shown = reading_works(machine, mounts)
    assert ([note["text"] for note in shown["notes"]], shown["damage"]) == (["kept words"], [])
    assert "No space left on device" in store_problems(machine, mounts)
    run(f"rm ~/{mounted}/ballast; threadline note 'room again'", cwd=repo)
    assert len(reading_works(machine, mounts)["notes"]) == 2
    assert len(json.loads(run("threadline board --all --json").stdout)["threads"]) == 1


@pytest.mark.parametrize(("mounted", "cached"), [(".", True), (".", False), (".threadline/personal", True)])
def test_a_read_only_disk(machine, repo, mounts, mounted, cached):
    machine.tl("note", "kept words", cwd=repo)
    if not cached:
        machine.run("sh", "-c", "rm -r .threadline/local .threadline/personal/threads/*/thread.json")
    folder = (machine.home / mounted).resolve()
    mounts.sh(machine, f"mount --bind {folder} {folder}; mount -o remount,bind,ro {folder}")
    for write in ("note more --thread kept", "new 'another thread'", "redact kept --yes"):
        for session in ("", "s1"):
            done = mounts.sh(machine, f"CLAUDE_CODE_SESSION_ID={session} threadline {write}", code=None)
            assert fails_with(done, "Read-only file system"), done
    assert len(reading_works(machine, mounts)["notes"]) == 1
    assert "Read-only file system" in store_problems(machine, mounts)


def test_a_move_to_a_full_disk_leaves_the_thread_where_it_was(machine, mounts):
    machine.tl("note", "kept words")
    mounts.sh(machine, "mkdir disk; mount -t tmpfs -o size=64k none disk; threadline root add work --for w --path disk")
    mounts.sh(machine, "cat /dev/zero > disk/ballast", code=1)
    assert fails_with(mounts.sh(machine, "threadline move kept --root work", code=None), "No space left on device")
    assert reading_works(machine, mounts)["root"] == "personal"


def test_a_root_whose_disk_is_not_mounted_refuses_the_write(machine, repo, mounts):
    """The mount point is there, and empty. What is written to it would vanish under the disk when it returns."""
    add = f"threadline root add work --for {repo} --path disk"
    mounts.sh(machine, f"mkdir disk; mount -t tmpfs none disk; {add}; cd {repo}; threadline note 'kept words'")
    assert "the folder of root work is missing" in machine.tl("note", "lost?", cwd=repo, code=1).stderr
    assert (list((machine.home / "disk").iterdir()), machine.thread_ids()) == ([], [])
