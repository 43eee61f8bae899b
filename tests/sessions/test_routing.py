import pytest

from threadline.sessions.routing import CLEARLY, NO, Candidate, Facts, choose


def place(name="p", **facts):
    return Candidate(name, "place", **facts)


def offer(name="o", **facts):
    return Candidate(name, "offer", **facts)


def facts(act, here, candidates=None, **others):
    found = Facts(act, here, candidates)
    assert others.keys() <= vars(Facts).keys()
    vars(found).update(others)
    return found


def on(came_from, act, here, *candidates, **others):
    """A session that is attached to the thread `a`."""
    return facts(act, here, list(candidates), attached="a", came_from=came_from, **others)


BRANCH, TICKET = Candidate("b", "branch"), Candidate("t", "ticket")

TABLE = {
    "a named thread wins": (facts("write", "feature", [place()], named="n"), "use n"),
    "the session's thread comes next": (on("here", "write", "feature", place()), "use a"),
    "a command in another place with its own thread": (on("feature", "write", "feature", place()), "use p"),
    "but not when attached by name": (on("feature", "write", "feature", place(), pinned=True), "use a"),
    "nor in another repository": (on("elsewhere", "write", "feature", place()), "use a"),
    "nor for a thread that is only offered": (on("feature", "write", "default", offer()), "use a"),
    "a command elsewhere never starts new work": (on("feature", "write", "feature"), "use a"),
    "on a new branch in its own worktree it does": (on("feature", "write", "feature", switched=True), "start"),
    "unless the thread comes along": (on("default", "write", "feature", switched=True, fresh=True), "use a"),
    "resuming on another thread's branch": (on("feature", "resume", "feature", place()), "join p"),
    "the place's thread": (facts("arrive", "feature", [BRANCH, place(), TICKET]), "join p"),
    "the latest of several": (facts("arrive", "feature", [place(), place("q")]), "join p q"),
    "several and no session": (facts("write", "feature", [place(), place("q")], in_session=False), "ambiguous p q"),
    "the branch elsewhere": (facts("arrive", "feature", [TICKET, BRANCH]), "join b"),
    "the one ticket": (facts("arrive", "feature", [TICKET]), "join t"),
    "two tickets say nothing": (facts("arrive", "feature", [TICKET, Candidate("u", "ticket")]), "none"),
    "nothing here": (facts("arrive", "folder"), "none"),
    "the first write starts one": (facts("write", "feature"), "start"),
    "attached by name, wherever it goes": (on("feature", "edit", "feature", pinned=True), "use a"),
    "arriving shows the other thread": (on("feature", "arrive", "feature", place()), "use a p"),
    "editing there switches": (on("feature", "edit", "feature", place()), "join p"),
    "never across repositories": (on("elsewhere", "edit", "feature", place()), "use a p"),
    "unless all it has is a conversation": (on("nowhere", "edit", "feature", place(), loose=True), "join p"),
    "back at another of its own places": (on("feature", "arrive", "feature", place("a")), "bind a"),
    "a fresh branch off a default one": (on("default", "arrive", "feature", fresh=True), "carry a"),
    "a colleague's branch": (on("default", "arrive", "feature"), "none"),
    "a second repository's feature branch": (on("elsewhere", "edit", "feature"), "bind a"),
    "a second repository's default branch": (on("elsewhere", "edit", "default", offer()), "settle a"),
    "only looking at a second repository": (on("elsewhere", "arrive", "feature"), "use a"),
    "a thread with no place takes its first": (on("nowhere", "edit", "default"), "bind a"),
    "leaving a feature branch": (on("feature", "edit", "feature", fresh=True), "start"),
    "leaving it for the default branch": (on("feature", "arrive", "default", offer()), "offer o"),
    "looking at an old commit": (on("feature", "arrive", "detached"), "use a"),
    "a subagent elsewhere": (on("feature", "delegate", "feature", place()), "use a"),
    "a subagent of a session with only an offer": (facts("delegate", "default", offered="o"), "offer o"),
    "with no answer from git it stays": (on("feature", "edit", "feature", place(), git_failed=True), "use a"),
    "a thread named at launch": (facts("arrive", "feature", [place()], named="n"), "pin n"),
    "a default branch offers": (facts("arrive", "default", [offer(), offer("r")]), "offer o r"),
    "so does /clear": (facts("arrive", "feature", [place()], cleared=True), "offer p"),
    "and merged work": (facts("arrive", "feature", [place(done=True)]), "offer p"),
    "a held thread is shown": (facts("arrive", "default", [offer(held=True)]), "show o"),
    "a free one is offered before it": (facts("arrive", "default", [offer(held=True), offer("r")]), "offer r o"),
    "a held thread is not joined": (facts("write", "default", [offer(held=True, continues=CLEARLY)]), "start o"),
    "except by a person": (facts("write", "default", [offer(held=True)], in_session=False), "join o"),
    "a feature branch's thread is shared": (facts("arrive", "feature", [place(held=True)]), "join p"),
    "nothing known joins the latest": (facts("write", "default", [offer(), offer("r")]), "join o"),
    "evidence beats recency": (facts("edit", "default", [offer(), offer("r", continues=CLEARLY)]), "join r"),
    "other work splits": (facts("write", "default", [offer(continues=NO)]), "start o"),
    "two offers and no session": (facts("write", "default", [offer(), offer("r")], in_session=False), "ambiguous o r"),
}


@pytest.mark.parametrize("case", TABLE)
def test_which_thread(case):
    given, expected = TABLE[case]
    choice = choose(given)
    assert " ".join(filter(None, (choice.action, choice.thread, *choice.others))) == expected
