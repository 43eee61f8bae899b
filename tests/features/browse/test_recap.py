"""The recap can be pasted as it is."""

NOW = {"THREADLINE_NOW": "2026-08-04T09:00:00Z"}
BEFORE, WITHIN = "2026-07-01T10:00:00Z", "2026-08-03T10:00:00Z"


def write(machine, title, *beats):
    opening = {"type": "open", "title": title, "ts": BEFORE, "by": "human"}
    signed = {"type": "heartbeat", "by": "tool", "session": "s", "turn": "answered", "ts": WITHIN}
    machine.write_log(title.lower().replace(" ", "-"), opening, *(signed | beat for beat in beats))


def recap(machine):
    return machine.tl("recap", env=NOW).stdout.splitlines()[3:]


def test_done_is_what_the_answer_said_of_the_edits_and_names_only_files(machine):
    answer = "Done. Here is a summary: two changes. The totals now round to cents."
    edits = {"files": ["=", "/home/ana/shop/totals.py"], "last_words": answer}
    write(machine, "Totals", edits, {"last_words": "That flag turns off the test cache."})
    assert recap(machine) == ["- Totals", "  - Done: The totals now round to cents.", "  - Done: edited totals.py"]


def test_nothing_from_before_the_period_is_told(machine):
    old = {"ts": BEFORE, "commits": ["abc1234 Add the form"], "remains": ["Ask legal about the wording"]}
    write(machine, "Sign on", old, {"commits": ["abc1234 Add the form", "def5678 Check the token"]})
    assert recap(machine) == ["- Sign on", "  - Done: Check the token"]


def test_its_length_is_bounded_and_its_json_is_whole(machine):
    for number in range(40):
        write(machine, f"Work {number}", {"commits": [f"abc{n:04} Step {n} of {number}" for n in range(30)]})
    lines = recap(machine)
    assert len(lines) < 100 and lines[-1] == "And 15 earlier threads."
    assert len(machine.json("recap", env=NOW)["threads"]) == 40
