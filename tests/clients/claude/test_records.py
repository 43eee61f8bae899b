import pytest

from threadline.clients.claude.records import Span, request_in


def span_of(*records, memory=None):
    span = Span({} if memory is None else memory)
    for record in records:
        span.take(record)
    return span


def user(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def agent(*blocks, model="claude", **fields):
    return {"type": "assistant", "cwd": "/src", "message": {"model": model, "content": list(blocks)}, **fields}


def text(words):
    return {"type": "text", "text": words}


def call(name, id="t1", **arguments):
    return agent({"type": "tool_use", "name": name, "input": arguments, "id": id})


def result(content, id="t1", **fields):
    return user([{"type": "tool_result", "tool_use_id": id, "content": content, **fields}])


@pytest.mark.parametrize(
    ("typed", "asked"),
    [
        ("  Fix the login\n", "Fix the login"),
        ("<system-reminder>\nrules\n</system-reminder>Fix it", "Fix it"),
        ("<ide_opened_file>a.py</ide_opened_file> Fix it", "Fix it"),
        ("[Image #1] what is wrong here?", "what is wrong here?"),
        ("[Image #1] [Image #2] which is better?", "which is better?"),
        ("/etc/hosts is wrong", "/etc/hosts is wrong"),
        ("make <my-button>red</my-button>", "make <my-button>red</my-button>"),
        ("<command-name>/compact</command-name>\n<command-message>compact</command-message>", ""),
        ("<local-command-stdout>never closed", ""),
        ("<bash-input>ls</bash-input>", ""),
        ("<task-notification>done</task-notification>", ""),
        ("[Request interrupted by user for tool use]", ""),
        ("[Image: source: /tmp/a.png]", ""),
        ("This session is being continued from a previous conversation", ""),
        ("/model opus", ""),
        ("Warmup", ""),
    ],
)
def test_the_clients_boilerplate_is_no_request(typed, asked):
    assert request_in(typed) == asked


def test_only_the_person_makes_requests():
    span = span_of(
        user("one", origin={"kind": "human"}),
        user([{"type": "image"}, text("<system-reminder>x</system-reminder>"), text("two")]),
        user("meta", isMeta=True),
        user("summary", isCompactSummary=True),
        user("a subagent's task", isSidechain=True),
        user("a notice", origin={"kind": "task-notification"}),
        result("tool output"),
    )
    assert span.requests == ["one", "two"]


def test_last_words_are_the_agents_own_since_the_last_request():
    said = [agent(text("Locked.")), agent({"type": "thinking", "thinking": "hm"}), agent(text(" "))]
    noise = [agent(text("API Error"), isApiErrorMessage=True), agent(text("No response"), model="<synthetic>")]
    assert span_of(*said, *noise).last_words == "Locked."
    assert span_of(*said, user("next")).last_words == ""


def test_a_name_that_the_person_gave_outranks_later_titles_in_later_reads():
    memory = {}
    titles = [{"type": "summary", "summary": "old"}, {"type": "custom-title", "customTitle": "mine"}]
    assert span_of(*titles, memory=memory).title == "mine"
    assert span_of({"type": "ai-title", "aiTitle": "made up"}, memory=memory).title == ""


def test_edits_are_absolute_and_a_failed_one_is_none():
    span = span_of(
        call("Write", "t1", file_path="a.py"),
        call("NotebookEdit", "t2", notebook_path="/b.ipynb"),
        call("Edit", "t3", file_path="/failed.py"),
        call("Read", "t4", file_path="/read.py"),
        result("not found", "t3", is_error=True),
    )
    assert list(span.edits.values()) == ["/src/a.py", "/b.ipynb"]


def test_a_commit_is_read_from_its_own_result_even_in_a_later_read():
    memory = {}
    assert span_of(call("Bash", command="git -C 'my repo' commit -m x"), memory=memory).committed
    assert not span_of(call("Bash", "t2", command="git log --grep commit"), memory=memory).committed
    output = [text("hook passed\n[main (root-commit) abc1234def] Start\n 1 file changed")]
    assert span_of(result("[main 9999999] Other", "t2"), result(output), memory=memory).commits == ["abc1234 Start"]


def test_open_todos_come_with_the_current_one_first():
    todos = [{"content": name, "status": name} for name in ("completed", "pending", "in_progress")]
    assert span_of(call("TodoWrite", todos=todos)).todos == ["in_progress", "pending"]
    memory = {}
    span_of(call("TaskCreate", subject="one"), call("TaskCreate", subject="two"), memory=memory)
    assert span_of(call("TaskUpdate", taskId="1", status="completed"), memory=memory).todos == ["two"]


@pytest.mark.parametrize(
    "record",
    [
        {},
        {"type": []},
        user(None),
        user([5]),
        agent({"type": "tool_use"}),
        call("Edit", file_path=3),
        result(None, []),
        call("TaskUpdate", taskId=float("inf"), status="completed"),
        {"type": "ai-title", "aiTitle": 4},
    ],
)
def test_a_record_of_another_shape_changes_nothing(record):
    span = span_of(record, user("Fix it"))
    assert (span.requests, span.edits, span.title) == (["Fix it"], {}, "")
