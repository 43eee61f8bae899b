from tests.support.repos import pushed_repo

COWORKER = {"GIT_AUTHOR_NAME": "Dana", "GIT_AUTHOR_EMAIL": "dana@example.com"}


def section(text, heading):
    return text.partition(f"\n{heading}\n")[2].partition("\n\n")[0]


def test_show_lists_worktrees_links_and_sessions_with_the_command_that_resumes(machine):
    repo = pushed_repo(machine, "orders")
    machine.commit(repo, "theirs.txt")
    machine.git(repo, "push", "-q")
    machine.git(repo, "checkout", "-q", "-b", "fix/login", "HEAD~")
    machine.git(repo, "branch", "-q", "--set-upstream-to", "origin/main")
    machine.commit(repo)
    session = machine.session(repo)
    session.start()
    session.edit("login.py")
    session.tl("link", "https://a.example/acme/orders/pull/12", "--status", "open")
    session.tl("link", "ORD-1", "--status", "In Review", "--assignee", "dana")
    session.end()
    text = machine.tl("show", cwd=repo).stdout
    assert "fix/login · dirty · 1 unpushed · 1 behind · 1 ahead\n    1 uncommitted: login.py" in text
    assert "pull/12 (open)" in section(text, "Links")
    assert "ticket  ORD-1 (In Review, dana)  [agent, as of just now]" in section(text, "Links")
    assert f"resume: threadline resume {machine.thread_ids()[0]}\n" in section(text, "Sessions")


def test_show_gives_the_lineage_and_who_wrote_each_entry(machine):
    at = {"ts": "2026-07-01T00:00:00Z"}
    for thread, parents in (("top", []), ("middle", ["top"]), ("this", ["middle", "lost"]), ("below", ["this"])):
        machine.write_log(thread, at | {"type": "open", "title": thread, "parents": parents})
    machine.tl("decide", "held the fix", "stale audit", "--thread", "this", "--by", "agent")
    machine.tl("note", "mine", "--thread", "this")
    text = machine.tl("show", "this").stdout
    lineage = [line.split()[:2] for line in section(text, "Lineage").splitlines()]
    assert lineage == [["parent", "lost"], ["parent", "middle"], ["ancestor", "top"], ["child", "below"]]
    assert "held the fix  [agent," in text
    assert "mine  [human," in text


def test_state_is_for_people_lapses_at_the_next_activity_and_leaves_a_history(machine, repo):
    machine.tl("new", "Fix login", cwd=repo)
    refused = machine.session(repo).tl("state", "complete", code=1).stderr
    assert "where it lives" in refused
    assert "threadline close" in refused
    machine.tl("state", "nonsense", cwd=repo, code=2)
    machine.tl("state", "loose-ends", cwd=repo)
    machine.tl("refresh", cwd=repo)
    assert "loose ends: set by hand" in machine.tl("show", cwd=repo).stdout
    machine.tl("note", "back on it", cwd=repo)
    text = machine.tl("show", cwd=repo).stdout
    assert "open: active" in text
    assert "loose_ends  [human," in section(text, "State overrides")


def test_an_earlier_version_stands_as_it_did_then(machine):
    steps = [{"ts": f"2020-01-0{n}", "type": "set", "field": "next_action", "value": f"step {n}"} for n in (1, 2)]
    machine.write_log("old", *steps)
    shown = machine.json("show", "old", "--version", "1")
    assert (shown["version"], shown["next_action"], shown["state"]) == (1, "step 1", "open")
    assert machine.tl("show", "old", "--version", "1").stdout.startswith("Version 1, as it stood at 2020-01-01")
    machine.tl("show", "old", "--version", "9", code=2)


def test_related_adds_coworkers_recent_commits_in_the_same_folders_and_threads_and_tickets(machine):
    repo = machine.repo("orders")
    machine.commit(
        repo, "login/a.py", message="Long ago", env=COWORKER | {"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"}
    )
    machine.commit(repo, "login/b.py", message="ORD-7 Tighten the login", env=COWORKER)
    machine.commit(repo, "api/c.py", message="In a folder that was changed by hand", env=COWORKER)
    machine.commit(repo, "billing/d.py", message="Elsewhere", env=COWORKER)
    machine.commit(repo, "login/e.py", message="My own")
    threads = {}
    for branch, file in (("billing", "billing/x.py"), ("near", "login/y.py"), ("this", "login/z.py")):
        machine.git(repo, "checkout", "-q", "-b", branch, "main")
        session = machine.session(repo)
        session.start()
        session.edit(file)
        threads[branch] = session.json("link", "ORD-9" if branch == "near" else f"https://a.example/{branch}")["thread"]
        session.end()
    machine.commit(repo, "api/by_hand.py")
    machine.commit(repo, "top.txt")
    machine.tl("link", "ORD-1", "--thread", threads["this"])
    same_ticket = machine.json("link", "ORD-1")["thread"]

    related = machine.json("show", threads["this"], "--related")["related"]
    assert {each["subject"] for each in related["commits"]} == {
        "ORD-7 Tighten the login",
        "In a folder that was changed by hand",
    }
    assert [(each["id"], each["why"]) for each in related["threads"]] == [
        (same_ticket, "the same ticket, ORD-1"),
        (threads["near"], "the same folder, login"),
    ]
    assert [each["key"] for each in related["tickets"]] == ["ORD-9", "ORD-7"]
    assert "Dana, just now: ORD-7 Tighten the login" in machine.tl("show", threads["this"], "--related").stdout
    assert "related" not in machine.json("show", threads["this"])
