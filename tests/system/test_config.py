import pytest

from threadline.store.roots import Roots
from threadline.text.errors import ThreadlineError

GOOD = '# mine\n[roots.work]\nfolders = ["~/work"]\n'


def load(machine, data):
    machine.configure("")
    (machine.store / "config.toml").write_bytes(data if isinstance(data, bytes) else data.encode())
    return Roots()


@pytest.mark.parametrize("data", [GOOD, GOOD.encode("utf-8-sig"), GOOD.replace("\n", "\r\n"), GOOD.rstrip()])
def test_a_bom_and_crlf_are_allowed(machine, data):
    work = load(machine, data).named("work")
    assert (work.folders, work.syncable) == ([str(machine.home / "work")], False)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (GOOD.encode("utf-16"), "UTF-16"),
        (GOOD.replace("mine", "café").encode("cp1252"), "line 1 is not UTF-8"),
        (GOOD.replace('"]', '"'), "Unclosed array"),
        (GOOD.replace('"', "”"), "line 3"),
        (GOOD.replace("folders", "folder"), "unknown key roots.work.folder"),
        (GOOD.replace("roots", "Roots"), "unknown key Roots"),
        (GOOD.replace("roots.", "root."), "unknown key root"),
        (GOOD.replace("roots.", ""), "unknown key work"),
        (GOOD.replace('["~/work"]', '"~/work"'), "must be a list"),
        (GOOD.replace("~/work", "work"), "must start with"),
        (GOOD + 'sync = "false"', "true or false"),
        (GOOD.replace("roots.work", 'roots."../x"'), "a root's name"),
        (GOOD + 'path = "~/.threadline/personal/w"', "inside the syncable root personal"),
        (GOOD + 'path = "~/.threadline/local/roots"', "this machine's own"),
        (GOOD + '[roots.other]\nfolders = ["~/work/"]', "a folder of both"),
        ('[roots.personal]\npath = "~/.threadline"', "this machine's own"),
        (b"\0" * 40, "line 1"),
    ],
)
def test_any_other_fault_is_refused_with_its_cause(machine, data, cause):
    with pytest.raises(ThreadlineError, match=cause):
        load(machine, data)


def test_a_config_too_large_to_read_is_not_read_in_part(machine):
    with pytest.raises(ThreadlineError, match="larger than"):
        load(machine, "#" * (1 << 20) + "\n" + GOOD)


@pytest.mark.parametrize("left", [b"", b"\xef\xbb\xbf\r\n", b"# mine\n"])
def test_a_config_that_named_roots_and_now_says_nothing_is_refused(machine, left):
    load(machine, GOOD)
    for _ in range(2):
        with pytest.raises(ThreadlineError, match="named the root work"):
            load(machine, left)
    assert list(load(machine, "[roots]\n").by_name) == ["personal"]


def test_a_config_that_is_a_broken_symlink_is_refused(machine):
    machine.store.mkdir()
    (machine.store / "config.toml").symlink_to(machine.home / "dotfiles" / "threadline.toml")
    with pytest.raises(ThreadlineError, match="cannot be read"):
        Roots()
