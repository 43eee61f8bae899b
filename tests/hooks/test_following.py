"""Each row of the table of how hooks follow a session, with real git and the real hook entry."""

import pytest

from tests.support.checks import begin, thread_of, worktree


@pytest.fixture
def main(machine):
    return machine.repo("src/shop")


def places(machine, thread):
    return [(place["worktree"], place["branch"]) for place in machine.json("show", thread)["places"]]


def test_a_new_session_in_the_same_place_is_briefed_and_attached(machine, repo):
    first, thread = begin(machine, repo, "verify the collisions")
    first.kill()
    second = machine.session(repo)
    told = second.start()
    assert "verify the collisions" in told.context
    assert "verify the collisions" in told.message
    assert [event["session"] for event in machine.events(thread, "attach")] == [first.id, second.id]


def test_anywhere_else_only_the_person_gets_the_board_with_this_repository_first(machine, repo, main):
    _, thread = begin(machine, repo, "verify the collisions")
    for number in range(6):
        machine.tl("new", f"later work {number}", cwd=main)
    beside = machine.session(worktree(machine, repo, "other")).start()
    assert "\n| " not in beside.context
    assert beside.message.index("verify the collisions") < beside.message.index("later work")
    assert "7 open threads" in machine.session(machine.home).start().message
    assert len(machine.events(thread, "attach")) == 1


@pytest.mark.parametrize("source", ["resume", "compact"])
def test_an_attachment_by_name_holds_wherever_the_session_goes(machine, repo, main, source):
    chosen = machine.json("new", "the chosen work", cwd=main)["thread"]
    _, local = begin(machine, repo, "the branch's own work")
    session = machine.session(repo)
    session.start()
    assert "the chosen work" in session.tl("attach", chosen).stdout
    session.edit("a.py")
    if source == "resume":
        session.end()
        session = machine.session(repo, id=session.id)
    assert (f"on the thread {chosen}" in session.start(source).context) == (source == "compact")
    session.cd(worktree(machine, repo, "third"))
    session.edit("b.py")
    assert thread_of(session) == chosen
    assert machine.json("show", cwd=repo)["id"] == local


def test_a_session_from_a_parent_folder_is_briefed_on_arrival_once(machine, repo):
    first, thread = begin(machine, repo, "verify the collisions")
    first.end()
    session = machine.session(repo.parent)
    session.start()
    session.tool()
    assert f"on the thread {thread}" in session.cd(repo).context
    (repo / "sub").mkdir()
    assert session.cd(repo / "sub").context == ""
    assert thread_of(session) == thread


def test_a_session_that_never_leaves_the_parent_folder_arrives_by_editing(machine, repo):
    first, thread = begin(machine, repo, "verify the collisions")
    first.end()
    session = machine.session(repo.parent)
    session.start()
    assert "verify the collisions" in session.edit(repo / "a.py").context
    assert thread_of(session) == thread


def test_it_switches_within_a_repository_only_once_it_edits(machine, repo):
    other = worktree(machine, repo, "other", "main")
    _, theirs = begin(machine, other, "the other work")
    session, ours = begin(machine, repo, "our work")
    session.edit("a.py")
    told = session.cd(other)
    assert "the other work" in told.context
    assert f"still on {ours}" in told.context
    assert thread_of(session) == theirs  # a command there, which may be a subagent's
    session.cd(repo)
    assert thread_of(session) == ours
    session.edit(other / "b.py")
    assert session.json("note", "from above", cwd=repo.parent)["thread"] == theirs
    assert machine.json("show", ours)["evidence"]["files"] == ["a.py"]
    assert machine.json("show", theirs)["evidence"]["files"] == ["b.py"]


@pytest.mark.parametrize("step", ["", " && git add . && git commit -qm 'First step'"])
def test_the_thread_comes_along_from_a_default_branch_to_a_fresh_one(machine, main, step):
    session, thread = begin(machine, main, "add the coupon field")
    session.edit("a.py")
    session.bash(f"git checkout -q -b coupons{step}")
    assert places(machine, thread) == [(str(main), "coupons")]
    assert thread_of(session) == thread


@pytest.mark.parametrize("has_commits", [True, False])
def test_but_never_to_a_colleagues_branch(machine, main, has_commits):
    machine.git(main, "checkout", "-q", "-b", "theirs")
    if has_commits:
        machine.commit(main)
    machine.git(main, "checkout", "-q", "main")
    clone = machine.home / "clone"
    machine.git(machine.home, "clone", "-q", main, clone)
    session, thread = begin(machine, clone, "add the coupon field")
    session.bash("git checkout -q theirs")
    assert places(machine, thread) == [(str(clone), "main")]
    assert thread_of(session) != thread


def test_editing_a_second_repository_keeps_the_thread(machine, repo, main):
    feature, taken = machine.repo("src/lib", branch="bump"), machine.repo("src/taken", branch="busy")
    _, theirs = begin(machine, taken, "their work")
    session, thread = begin(machine, repo, "our work")
    for folder in (main, feature, taken):
        session.edit(folder / "x.py")
    assert thread_of(session) == thread
    assert [bind["worktree"] for bind in machine.events(thread, "bind")] == [str(repo), str(feature)]
    assert machine.json("show", theirs)["evidence"]["files"] == []


def test_leaving_a_feature_branch_is_new_work(machine, repo):
    session, thread = begin(machine, repo, "fix the login")
    machine.commit(repo)
    session.bash("git checkout -q -b other main")
    second = session.json("set", "next", "something else")["thread"]
    assert second != thread
    assert machine.json("show", second)["parents"] == []
    assert machine.json("show", thread)["next_action"] == "fix the login"


def test_a_stacked_branch_starts_a_child_that_carries_decisions_and_waits(machine, repo):
    session, thread = begin(machine, repo, "fix the login")
    session.tl("decide", "kept the old hash", "sessions would break")
    session.tl("wait", "human", "security review")
    machine.commit(repo)
    session.bash("git checkout -q -b part-two")
    child = thread_of(session)
    assert machine.json("show", child)["parents"] == [thread]
    told = machine.session(repo).start().context
    assert "kept the old hash" in told
    assert "security review" in told
    assert "next: fix the login" not in told


def test_a_subagent_elsewhere_does_not_move_its_parent(machine, repo):
    other = worktree(machine, repo, "other", "main")
    _, theirs = begin(machine, other, "the other work")
    session, ours = begin(machine, repo, "our work")
    assert session.edit(other / "b.py", agent_id="a1", cwd=str(other)).context == ""
    session.tool(agent_id="a1", cwd=str(other))
    session.edit(repo / "c.py", agent_id="a2")
    session.stop()
    assert session.json("note", "from above", cwd=repo.parent)["thread"] == ours
    assert machine.json("show", ours)["evidence"]["files"] == ["c.py"]
    assert machine.json("show", theirs)["evidence"]["files"] == []


def test_a_default_branch_only_offers_in_any_checkout(machine):
    one, two = (machine.repo(name, remote="git@example.com:acme/shop.git") for name in ("one", "two"))
    first, thread = begin(machine, one, "add the coupon field")
    first.end()
    for checkout in (one, two):
        session = machine.session(checkout)
        told = session.start()
        assert "add the coupon field" in told.context
        assert "threadline attach" in told.context
        session.stop()
    assert [event["session"] for event in machine.events(thread, "attach")] == [first.id]
    assert thread_of(session) == thread  # nothing is known of its request


@pytest.mark.parametrize(
    ("request_text", "joins"),
    [
        ("go on", True),
        ("finish the coupon field on the checkout form", True),
        ("what is left on SHOP-12?", True),
        ("upgrade the logging library", False),
    ],
)
def test_a_write_joins_an_offer_only_when_the_session_continues_it(machine, main, request_text, joins):
    first, thread = begin(machine, main, "SHOP-12 add the coupon field to the checkout form")
    first.end()
    session = machine.session(main)
    session.start()
    session.record("user", request_text)
    printed = session.tl("note", "a first word").stdout
    assert printed.startswith(thread) == joins
    if not joins:
        machine.run("/bin/sh", "-c", printed.rpartition("same: ")[2], cwd=main, env=session.env)
        assert [note["text"] for note in machine.json("show", thread)["notes"]] == ["a first word"]
        assert [row["id"] for row in machine.json("board")["threads"]] == [thread]
        assert thread_of(session) == thread


@pytest.mark.parametrize(("request_text", "joins"), [("continue", True), ("upgrade the logging library", False)])
def test_after_clear_the_thread_is_only_offered(machine, repo, request_text, joins):
    first, thread = begin(machine, repo, "fix the login collision")
    first.end("clear")
    session = machine.session(repo, process=first.process)
    assert "fix the login collision" in session.start("clear").context
    session.prompt(request_text)
    session.tool()
    assert len(machine.events(thread, "attach")) == 1
    assert (thread_of(session) == thread) == joins


def test_a_fork_keeps_the_thread_and_does_not_repeat_its_evidence(machine, main):
    first, thread = begin(machine, main, "add the coupon field")
    first.prompt("Add the coupon field")
    first.edit("a.py")
    first.stop()
    first.end("resume")
    fork = machine.session(main, process=first.process)
    fork.transcript.write_text(first.transcript.read_text().replace(first.id, fork.id))
    fork.start("fork")
    fork.edit("b.py")
    beats = machine.events(thread, "heartbeat")
    assert [file for beat in beats for file in beat.get("files", ())] == ["a.py", "b.py"]
    assert sum(beat.get("edits", 0) for beat in beats) == 2
    assert sum(beat.get("requests", 0) for beat in beats) == 1


def test_a_thread_that_another_live_session_holds_is_shown_not_offered(machine, main):
    _, thread = begin(machine, main, "add the coupon field")
    session = machine.session(main)
    assert "another session is on it now" in session.start().context
    assert thread_of(session) != thread


def test_a_renamed_branch_keeps_its_thread(machine, repo):
    session, thread = begin(machine, repo, "fix the login")
    session.bash("git branch -m fix/signin")
    assert places(machine, thread) == [(str(repo), "fix/signin")]
    session.end()
    machine.git(repo, "branch", "-m", "fix/auth")
    assert f"on the thread {thread}" in machine.session(repo).start().context
    assert places(machine, thread) == [(str(repo), "fix/auth")]


def test_a_paused_rebase_keeps_its_thread(machine, repo):
    session, thread = begin(machine, repo, "fix the login")
    machine.git(repo, "checkout", "-q", "main")
    machine.commit(repo, "clash.txt")
    machine.git(repo, "checkout", "-q", "fix/login")
    machine.commit(repo, "clash.txt")
    machine.git(repo, "rebase", "main", code=1)
    session.edit("clash.txt")
    assert thread_of(session) == thread
    assert f"on the thread {thread}" in machine.session(repo).start().context


@pytest.mark.parametrize(
    "reuse",
    [
        "git branch -qD fix/login && git checkout -qb fix/login",
        "git merge -q fix/login && git branch -qd fix/login && git checkout -qb fix/login",
        "git merge -q --squash fix/login && git commit -qm Squash && git checkout -qB fix/login",
        "git merge -q fix/login && git checkout -q fix/login && echo x > new && git add . && git commit -qm More",
    ],
)
def test_a_branch_name_used_again_is_new_work(machine, repo, reuse):
    first, thread = begin(machine, repo, "the old next step")
    machine.commit(repo)
    first.stop()
    first.end()
    machine.run("/bin/sh", "-c", f"git checkout -q main && {reuse}", cwd=repo)
    session = machine.session(repo)
    assert "has no thread yet" in session.start().context
    second = thread_of(session)
    assert second != thread
    assert f"on the thread {second}" in machine.session(repo).start().context


def test_a_deleted_branch_brought_back_is_the_same_work(machine, repo):
    first, thread = begin(machine, repo, "the old next step")
    commit = machine.commit(repo)
    first.stop()
    machine.run(
        "/bin/sh",
        "-c",
        f"git checkout -q main; git branch -qD fix/login; git checkout -qb fix/login {commit}",
        cwd=repo,
    )
    assert f"on the thread {thread}" in machine.session(repo).start().context


def test_the_same_branch_in_another_clone_says_where_the_work_is(machine):
    one = machine.repo("one", branch="fix/login", remote="git@example.com:acme/shop.git")
    two = machine.repo("two", branch="fix/login", remote="https://example.com/Acme/shop")
    first, thread = begin(machine, one, "fix the login")
    commit = machine.commit(one)
    first.edit("a.py")
    told = machine.session(two).start().context
    assert f"on the thread {thread}" in told
    assert f"commit {commit[:7]} and uncommitted edits, in {one}" in told


def test_a_branch_is_found_by_its_upstream_name(machine, repo):
    clones = [machine.home / name for name in ("one", "two")]
    machine.git(repo, "checkout", "-q", "main")
    for clone, name in zip(clones, ("mine", "also-mine"), strict=True):
        machine.git(machine.home, "clone", "-q", repo, clone)
        machine.git(clone, "checkout", "-q", "-b", name, "origin/fix/login")
    _, thread = begin(machine, clones[0], "fix the login")
    assert f"on the thread {thread}" in machine.session(clones[1]).start().context


def test_a_folders_name_identifies_no_repository(machine, repo):
    begin(machine, repo, "fix the login")
    namesake = machine.repo("elsewhere/orders", branch="fix/login")
    assert "has no thread yet" in machine.session(namesake).start().context
    repo.rename(machine.home / "moved")
    namesake.rename(repo)
    assert "has no thread yet" in machine.session(repo).start().context
    assert "next: fix the login" in machine.session(machine.home / "moved").start().context


def test_adding_a_remote_keeps_the_thread(machine, repo):
    _, thread = begin(machine, repo, "fix the login")
    machine.git(repo, "remote", "add", "origin", "git@example.com:acme/orders.git")
    assert f"on the thread {thread}" in machine.session(repo).start().context


def test_a_ticket_key_in_the_branch_finds_its_one_thread(machine, main):
    thread = machine.json("new", "SHOP-12 coupons")["thread"]
    assert f"on the thread {thread}" in machine.session(worktree(machine, main, "feat/shop-12-field")).start().context


def test_a_plain_folder_offers_what_was_done_in_it_and_not_what_was_done_above(machine, repo):
    for folder in (machine.home / "notes", machine.home, repo.parent):
        below = folder / "below"
        below.mkdir(parents=True)
        first, thread = begin(machine, folder, f"work in {folder.name}")
        first.end()
        assert f"| {thread}: " in machine.session(folder).start().context
        assert thread not in machine.session(below).start().context


def test_edits_outside_the_work_move_nothing(machine, repo, tmp_path):
    session = machine.session(repo)
    session.start()
    session.edit(machine.home / ".claude" / "plans" / "plan.md")
    session.edit(tmp_path / "scratch.py")
    session.stop()
    session.end()
    assert machine.thread_ids() == []


def test_a_detached_session_is_not_attached_again(machine, repo):
    session, thread = begin(machine, repo, "fix the login")
    session.tl("detach")
    session.stop()
    assert thread_of(session) != thread


def test_after_close_the_next_entry_is_new_work(machine, repo):
    session, thread = begin(machine, repo, "fix the login")
    session.tl("close")
    assert session.json("show")["status"] == "closed"
    assert thread_of(session) != thread
