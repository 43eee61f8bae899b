import shutil

from textual import events

from threadline.tui.app import DEFAULT_REASON

DRAFT = {"type": "status", "value": "draft"}
PR = "https://github.com/acme/orders/pull/12"


def statuses(machine):
    shown = (machine.json("show", each) for each in machine.thread_ids())
    return {each["id"]: (each["status"], each["reason"]) for each in shown}


def test_one_key_judges_a_draft_and_a_slip_can_be_undone(machine, use_ui, add, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "inherited")
    add("active", "Not a draft")
    for name in ("d1", "d2", "d3", "d4", "d5"):
        add(name, f"Draft {name}", DRAFT)

    async def steps(person):
        await person.sees("Inbox (5)")
        await person.press("x", "2")
        await person.sees("▸  Draft d1", "a Accept", "q Quit")
        await person.press("a", "p", "x", "x", "u")
        await person.sees("A draft again: Draft d4", "Inbox (2)", "Open (2)")
        await person.until(lambda: "Draft d4" in person.selected)
        await person.press("X", "enter", *"too slow", "enter")
        await person.sees("Inbox (1)")
        await person.press("p", "q")

    use_ui(steps)
    assert statuses(machine) == {
        **dict.fromkeys(("active", "d1"), ("active", None)),
        **dict.fromkeys(("d2", "d5"), ("parked", None)),
        "d3": ("dead-end", DEFAULT_REASON),
        "d4": ("dead-end", "too slow"),
    }
    assert [(each["by"], each.get("session")) for each in machine.events("d3", "status")] == [("human", None)] * 2


def test_a_verdict_that_cannot_be_written_says_so_and_the_draft_returns(machine, use_ui, add):
    add("d1", "Draft d1", DRAFT)

    async def steps(person):
        await person.sees("Inbox (1)")
        await person.press("2", "X")
        machine.tl("reopen", "d1")
        await person.press(*"no", "enter")
        await person.sees("d1 is active by now", "Open (1)")

    use_ui(steps)
    assert statuses(machine) == {"d1": ("active", None)}


def test_the_intake_box_answers_as_you_type_and_enter_dives(machine, use_ui, add):
    add("redis", "Cache prices in Redis", {"type": "status", "value": "dead-end", "reason": "invalidation cost more"})
    add("solar", "Solar panel check")

    async def steps(person):
        await person.sees("All (2)")
        await person.press("n", *"redis price cache")
        await person.sees("redis  dead-end", "reason: invalidation cost more", "Parent: none")
        await person.press("escape", "n")
        await person.sees("redis price cache", "redis  dead-end")
        assert len(machine.thread_ids()) == 2
        person.app.post_message(events.Paste(" again\nwith a TTL"))
        await person.sees("with a TTL")
        await person.press("down", "enter")
        await person.sees("tangent of redis recorded", "All (3)", "▸  redis price cache")

    use_ui(steps)
    (new,) = set(machine.thread_ids()) - {"redis", "solar"}
    (opened,) = machine.events(new, "open")
    assert "with a TTL" in opened["title"] and (opened["parents"], opened["by"]) == (["redis"], "human")


def test_a_dive_that_fails_keeps_its_words(machine, use_ui):
    async def steps(person):
        await person.sees("No open threads")
        await person.press("n", *"an idea")
        machine.configure("[roots")
        await person.press("enter")
        await person.sees("config.toml", "an idea")
        machine.configure("auto_refresh = false\n")
        await person.press("enter")
        await person.sees("tangent recorded", "Open (1)")

    use_ui(steps)


def test_sharing_shows_the_preview_before_it_writes(machine, repo, use_ui):
    machine.tl("set", "next_action", "Verify collisions", cwd=repo)
    machine.tl("link", PR, cwd=repo)
    downloads = machine.home / "Downloads"

    async def steps(person):
        await person.sees("Open (1)")
        await person.press("s")
        await person.sees("all of this goes out", "Resources")
        await person.press("escape", "s", *"Review?")
        await person.sees("ask       Review?")
        await person.press("tab", "9", "enter")
        await person.sees("matches no resources")
        assert not downloads.exists()
        number = next(line.split()[1] for line in person.screen.split("\n") if line.split()[2:3] == ["pr"])
        await person.press("backspace", number)
        await person.sees("(dropped)")
        await person.press("enter")
        await person.sees("Saved, not sent")

    use_ui(steps)
    (page,) = downloads.iterdir()
    assert "Review?" in page.read_text() and PR not in page.read_text() and str(repo) not in page.read_text()


def test_a_thread_whose_worktree_is_gone_gets_the_restore_advice(machine, repo, use_ui, monkeypatch):
    tree = machine.home / "tree"
    machine.git(repo, "worktree", "add", "-q", "-b", "fix/vat", tree)
    thread = machine.json("set", "next_action", "Round the VAT", cwd=tree)["thread"]
    shutil.rmtree(tree)
    (machine.home / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{machine.home}/bin:/nowhere")
    for program in ("git", "sh"):
        (machine.home / "bin" / program).symlink_to(shutil.which(program, path=machine.env["PATH"]))

    async def steps(person):
        await person.sees("Open (1)")
        await person.press("enter")
        await person.sees("Cannot resume", "the worktree of", "--here")
        await person.press("c", "h")
        assert f"worktree add {tree} fix/vat" in person.app.clipboard
        await person.sees("claude is not on the PATH")
        (machine.home / "bin" / "claude").symlink_to(shutil.which("sh"))
        await person.press("h")
        await person.until(lambda: person.app.return_value)

    launch = use_ui(steps).return_value
    assert (launch.thread, launch.folder) == (thread, str(machine.home))


def test_a_mornings_triage(machine, use_ui, add):
    def bound(repo):
        return {"type": "bind", "worktree": f"/src/{repo}", "branch": "fix", "repo": f"github.com/acme/{repo}"}

    said = {"type": "heartbeat", "by": "tool", "session": "s", "said": ["Round half up"], "last_words": "Rounded them."}
    add("sso", "Single sign-on", bound("portal"), {"type": "ask", "by": "agent", "text": "Okta or Entra?"})
    add("pdf", "Invoice rounding", bound("billing"), said | {"turn": "answered"})
    add("old", "Old importer", bound("billing"))
    add("later", "Dark mode", bound("portal"))

    async def steps(person):
        await person.sees("Okta or Entra?", "portal", "? Keys")
        await person.press("question_mark")
        await person.sees("filter by repository")
        await person.press("escape", "r", *"Okta", "enter")
        await person.sees("Resolved")
        await person.press("f", "down", "enter")
        await person.sees("in billing", "Open (2)")
        await person.until(lambda: "Invoice" in person.selected)
        await person.press("t")
        await person.sees("Turns", "Round half up")
        await person.press("escape", "e", *"ship it", "enter", "down")
        await person.until(lambda: "Old importer" in person.selected)
        await person.press("c", "escape", "slash", *"dark", "enter")
        await person.until(lambda: "Dark mode" in person.selected)
        await person.press("p", "q")

    use_ui(steps)
    assert {name: status for name, (status, _) in statuses(machine).items()} == {
        **dict.fromkeys(("sso", "pdf"), "active"),
        "old": "closed",
        "later": "parked",
    }
    assert machine.json("show", "pdf")["next_action"] == "ship it"
    assert 'the user answered "Okta or Entra?": Okta' in machine.tl("brief", "sso", "--agent").stdout


def test_a_thread_is_resumed_in_another_client(machine, use_ui, repo, monkeypatch):
    machine.tl("next", "ship it", cwd=repo)
    (machine.home / "codex").touch(0o755)
    monkeypatch.setenv("PATH", f"{machine.home}:{machine.env['PATH']}")

    async def steps(person):
        await person.sees("ship it")
        await person.press("w", "down", "enter")
        await person.until(lambda: person.app.return_value)

    assert use_ui(steps).return_value.argv[0].endswith("codex")
