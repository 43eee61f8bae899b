"""One scripted turn as each provider's API would send it. Claude Code's tools in it become the client's."""

import json
import uuid

# Each client finds the part that it knows.
OVER_THE_LIMIT = {
    "type": "error",
    "error": {
        "type": "usage_limit_reached",
        "code": 429,
        "status": "RESOURCE_EXHAUSTED",
        "message": "The usage limit has been reached",
        "details": [{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "PerDay"}]}],
    },
}


def for_path(path):
    endings = {
        "/v1/messages": _messages,
        "/responses": _responses,
        ":streamGenerateContent": lambda *given: _events([_generated(*given)]),
        ":generateContent": lambda *given: ("application/json", json.dumps(_generated(*given))),
        ":countTokens": lambda _, request: ("application/json", json.dumps({"totalTokens": _tokens(request)})),
        "/chat/completions": _chat_completions,
    }
    return next((api for ending, api in endings.items() if path.endswith(ending)), None)


def _events(events, end=""):
    named = ((f"event: {each['type']}\n" if "type" in each else "", json.dumps(each)) for each in events)
    return "text/event-stream", "".join(f"{name}data: {data}\n\n" for name, data in named) + end


def _tokens(request):
    return len(json.dumps(request)) // 4


def _translated(turn, tools):
    """The tool's name and arguments. One that the client has under that very name stays as it is."""
    return tools[turn["name"]](turn["input"]) if turn["name"] in tools else (turn["name"], turn["input"])


def _todos(given, text):
    return [{text: each["content"], "status": each["status"]} for each in given["todos"]]


def _messages(turn, request):
    unique = uuid.uuid4().hex
    usage = {"input_tokens": 1, "output_tokens": 1}
    if turn["type"] == "tool_use":
        empty = turn | {"id": f"toolu_{unique}", "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(turn["input"])}, "tool_use"
    else:
        empty, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn["text"]}, "end_turn"
    message = {"id": f"msg_{unique}", "type": "message", "role": "assistant", "model": request["model"], "content": []}
    return _events(
        [
            {"type": "message_start", "message": message | {"usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": empty},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ]
    )


_CODEX = {
    "Bash": lambda given: ("exec_command", {"cmd": given["command"]}),
    "Write": lambda given: (
        "apply_patch",
        f"*** Begin Patch\n*** Add File: {given['file_path']}\n+changed\n*** End Patch",
    ),
    "TodoWrite": lambda given: ("update_plan", {"plan": _todos(given, "step")}),
}


def _responses(turn, request):
    unique = uuid.uuid4().hex
    item = {"type": "message", "id": f"msg_{unique}", "role": "assistant"}
    item["content"] = [{"type": "output_text", "text": turn.get("text")}]
    if turn["type"] == "tool_use":
        name, given = _translated(turn, _CODEX)
        if not request.get("tools") or any(tool.get("name") == "exec" for tool in request["tools"]):
            name, given = "exec", f"text(await tools.{name}({json.dumps(given)}))"
        namespace, _, name = name.rpartition("__")
        item = {"call_id": f"call_{unique}", "name": name} | ({"namespace": namespace} if namespace else {})
        if isinstance(given, str):
            item |= {"type": "custom_tool_call", "input": given}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(given)}
    used = turn.get("tokens", 10)
    usage = {"input_tokens": used, "output_tokens": 1, "total_tokens": used + 1}
    return _events(
        [
            {"type": "response.created", "response": {"id": unique}},
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {"type": "response.completed", "response": {"id": unique, "usage": usage}},
        ]
    )


_GEMINI = {
    "Bash": lambda given: ("run_shell_command", given),
    "Write": lambda given: ("write_file", given),
    "TodoWrite": lambda given: ("write_todos", {"todos": _todos(given, "description")}),
    "mcp__threadline__record": lambda given: ("mcp_threadline_record", given),
}


def _generated(turn, request):
    part = {"text": turn.get("text")}
    if turn["type"] == "tool_use":
        part = {"functionCall": dict(zip(("name", "args"), _translated(turn, _GEMINI), strict=True))}
    used = turn.get("tokens", _tokens(request))
    return {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": used, "totalTokenCount": used},
    }


_OPENCODE = {
    "Bash": lambda given: ("bash", given | {"description": "A command"}),
    "Write": lambda given: ("write", {"filePath": given["file_path"], "content": given["content"]}),
    "TodoWrite": lambda given: (
        "todowrite",
        {"todos": [each | {"priority": "high"} for each in _todos(given, "content")]},
    ),
    "mcp__threadline__record": lambda given: ("threadline_record", given),
}
_OPENCODE_2 = {
    "Bash": lambda given: ("shell", {"command": given["command"]}),
    "Write": lambda given: ("write", {"path": given["file_path"], "content": given["content"]}),
    "mcp__threadline__record": lambda given: (
        "execute",
        {"code": f"await tools.threadline.record({json.dumps(given)})"},
    ),
}


def _todos_in_sql(given):
    statuses = {"completed": "done"}
    rows = [(todo["content"], todo["content"], statuses.get(todo["status"], todo["status"])) for todo in given["todos"]]
    return f"INSERT OR REPLACE INTO todos (id, title, status) VALUES {', '.join(map(repr, rows))}"


_COPILOT = {
    "Bash": lambda given: ("bash", given | {"description": "A command", "initial_wait": 150}),
    "Write": lambda given: ("create", {"path": given["file_path"], "file_text": given["content"]}),
    "TodoWrite": lambda given: ("sql", {"description": "Todos", "query": _todos_in_sql(given)}),
    "mcp__threadline__record": lambda given: ("threadline-record", given),
}


_QWEN = {name: _GEMINI[name] for name in ("Bash", "Write")}


def _chat_completions(turn, request):
    delta, reason = {"content": turn.get("text")}, "stop"
    if turn["type"] == "tool_use":
        offered = {tool["function"]["name"] for tool in request.get("tools", ())}
        by_telling_tool = {"read_bash": _COPILOT, "grep_search": _QWEN, "execute": _OPENCODE_2}
        tools = next((tools for telling, tools in by_telling_tool.items() if telling in offered), _OPENCODE)
        name, given = _translated(turn, tools)
        call = {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function"}
        delta, reason = (
            {"tool_calls": [call | {"function": {"name": name, "arguments": json.dumps(given)}}]},
            "tool_calls",
        )
    usage = {"prompt_tokens": turn.get("tokens", 10), "completion_tokens": 1}
    return _events(
        [
            {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
            {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
        ],
        end="data: [DONE]\n\n",
    )
