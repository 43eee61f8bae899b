import os
import shutil
import threading

from threadline.store import link_checks
from threadline.store.roots import Roots
from threadline.tui.pool import Pool

MARKUP = "[bold]x[/oops] :smile: [@click=app.quit]y"
ESCAPES = "\x1b[31m\x1b]0;z\x07"


def next_action(text):
    return {"type": "set", "field": "next_action", "value": text}


def test_the_list_follows_the_logs_and_the_cursor_stays_on_its_thread(machine, use_ui, add):
    add("orders", "Orders API", next_action("Verify collisions"))
    add("solar", "Solar check", next_action("Ask about the block"))

    async def steps(person):
        await person.sees("Open (2)", "orders · personal")
        await person.press("down")
        await person.sees("solar · personal")
        machine.tl("new", "Fresh work")
        await person.sees("Open (3)", "Fresh work")
        assert "Solar check" in person.selected
        machine.tl("block", "the portal is down", "--thread", "solar")
        await person.sees("the portal is down  [human")
        machine.tl("close", "solar")
        await person.sees("Open (2)", "All (3)", without=["Solar check"])
        await person.press("3")
        await person.sees("Solar check", "closed")

    use_ui(steps)


def test_the_filter_narrows_thousands_and_its_letters_are_not_commands(use_ui, add):
    for number in range(2000):
        add(f"t{number}", f"Task {number}", next_action("quit and share" if number == 1234 else "Go on"))

    async def steps(person):
        await person.sees("Open (2,000)")
        await person.press("end")
        await person.sees("▸  Task 1999", "t1999 · personal")
        await person.press("/", *"SHARE qu")
        await person.sees("Open (1)", "▸  Task 1234", "t1234 · personal")
        await person.press("z")
        await person.sees("Nothing here matches", without=["t1234"])
        await person.press("escape", "home", "pagedown")
        await person.sees("Open (2,000)", "▸  Task 6 ")

    use_ui(steps)


def test_the_arrows_step_through_the_versions(use_ui, add):
    add("orders", "Orders API", next_action("First plan"), next_action("Second plan"), next_action("Third plan"))

    async def steps(person):
        await person.sees("Versions (3)", "Third plan  [human")
        await person.press("left")
        await person.sees("Version 2 of 3", "Second plan  [human")
        await person.press("tab", "left", "left")
        await person.sees("Version 1 of 3", "First plan  [human")
        await person.press("right", "right", "right")
        await person.sees("Versions (3)", "Third plan  [human")

    use_ui(steps, size=(140, 40))


def test_stored_text_is_shown_as_it_is_everywhere(use_ui, add):
    said = f"{MARKUP} {ESCAPES} kafka"
    add(
        "[b]id", said, {"type": "status", "value": "draft"}, next_action(said), {"type": "bind", "worktree": f"/{said}"}
    )
    shown = f"{MARKUP} \\x1b[31m"

    async def steps(person):
        async def sees_it_after(keys, *labels):
            await person.press(*keys)
            await person.sees(*labels)
            assert "\x1b" not in person.screen and "\x07" not in person.screen

        await person.sees("Inbox (1)")
        await sees_it_after("2", f"▸  {MARKUP[:20]}", f"▸ {shown}", "[b]id · personal", f"next: {shown}")
        await sees_it_after(["X"], "Dead end", f"│ {shown}")
        await sees_it_after(["escape", "n", *"kafka", "down"], f"[b]id  draft  {shown}", "Parent: [b]id")
        await sees_it_after(["escape", "s"], "Share:", f"▸ {MARKUP}")
        await sees_it_after(["escape", "enter"], "Cannot resume", f"is gone: /{shown}")
        await sees_it_after(["escape", "p"], f"Parked: {MARKUP}")

    use_ui(steps, size=(240, 40))


def test_a_git_that_hangs_holds_up_neither_the_keys_nor_the_exit(machine, repo, use_ui, add, monkeypatch):
    machine.tl("set", "next_action", "Verify collisions", cwd=repo)
    add("solar", "Solar check", next_action("Ask about the block"))
    (slow := machine.home / "bin").mkdir()
    asked, go_on = slow / "asked", slow / "go-on"
    (slow / "git").write_text(f"#!/bin/sh\n: >{asked}\nuntil [ -e {go_on} ]; do sleep 0.05; done\nexit 1\n")
    (slow / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{slow}:{os.environ['PATH']}")
    answered = threading.Event()
    page = Pool.page

    def watched(pool, *args, with_git):
        found = page(pool, *args, with_git=with_git)
        if with_git:
            answered.set()
        return found

    monkeypatch.setattr(Pool, "page", watched)

    async def steps(person):
        await person.until(asked.exists)
        await person.sees("Verify collisions  [human")
        await person.press("down")
        await person.sees("Ask about the block  [human")

    try:
        use_ui(steps)
        assert not answered.is_set()
    finally:
        go_on.touch()
        answered.wait(30)


def test_trouble_is_a_message_that_goes_when_it_is_mended(machine, use_ui, add):
    add("orders", "Orders API", next_action("Verify collisions"))

    async def steps(person):
        await person.sees("Open (1)")
        machine.configure("[roots")
        add("solar", "Solar check")
        await person.sees("config.toml", "Orders API")
        machine.configure("auto_refresh = false\n")
        shutil.rmtree(machine.threads / "orders")
        await person.sees("Solar check", without=["config.toml", "Orders API"])

    assert use_ui(steps).return_code != 1


def test_it_shows_one_root_and_starts_that_roots_refresh(machine, use_ui, add):
    add("mine", "Personal work")
    add("acme", "Client work", threads=machine.store / "work" / "threads")
    machine.configure('[roots.work]\nfolders = ["~/clients"]\n')

    async def steps(person):
        await person.sees("threadline work", "Client work", "All (1)")

    use_ui(steps, root="work")
    assert link_checks.last_attempt(Roots().named("work")) and not link_checks.last_attempt(Roots().default)
