"""Recall and search on model-labelled sets, through the real hooks and commands: `accuracy [tuning|held_out] [MODEL]`.

It has no limit, so that nothing is ever fitted to pass. Change the code by the tuning set only.
"""

import json
import math
import tempfile
from collections import defaultdict
from pathlib import Path

from tests.support.checks import hook_errors
from tests.support.machine import Machine

LABELLED = Path(__file__).parent / "labelled"


def share(label, hits):
    """With Wilson's 95% interval."""
    found, all_, z = sum(hits), len(hits), 1.96
    middle, margin = found + z * z / 2, z * math.sqrt(found * (all_ - found) / all_ + z * z / 4)
    low, high = ((middle + side * margin) / (all_ + z * z) for side in (-1, 1))
    print(f"  {label:<44}{found:4} of {all_:<4}{found / all_:5.0%}  ({low:.0%} to {high:.0%})", flush=True)


def write_thread(machine, name, title, repo, *events):
    bind = {"type": "bind", "worktree": str(repo), "branch": name, "repo": f"example.com/team/{repo.name}"}
    whole = [{"type": "open", "title": title}, bind, *events, {"type": "status", "value": "closed"}]
    machine.write_log(name, *({"ts": f"2026-01-01T10:{minute:02}:00Z", **each} for minute, each in enumerate(whole)))


def turn(said, **fields):
    return {"type": "heartbeat", "session": "earlier", "turn": "answered", "said": [said], "request": said, **fields}


def recall(machine, data):
    names = {each["repo"] for each in data["decisions"]}
    repos = {name: machine.repo(f"src/{name}", remote=f"https://example.com/team/{name}") for name in names}
    events = defaultdict(list)
    for each in (*data["remarks"], *data["corrections"], *data["decisions"]):
        event = turn(each["text"]) if "text" in each else {"type": "decide", "what": each["what"], "why": each["why"]}
        events[each["repo"], each["thread"]].append(event)
    for number, ((repo, title), own) in enumerate(events.items()):
        write_thread(machine, f"t{number}", title, repos[repo], *own)
    machine.tl("board")
    texts = {each["id"]: (each.get("text") or each["what"])[:40] for each in (*data["decisions"], *data["corrections"])}
    blocks = {name: machine.session(repo).start().context for name, repo in repos.items()}
    found, silent, standing = defaultdict(list), defaultdict(list), []
    for prompt in data["prompts"]:
        session = machine.session(repos[prompt["repo"]])
        told = session.prompt(prompt["text"]).context
        session.end()
        if wanted := [texts[each] for each in prompt["relevant"]]:
            kinds = ("all", prompt["kind"], "a correction" if prompt["relevant"][0][0] == "c" else "a decision")
            for kind in kinds:
                found[kind].append(any(text in told for text in wanted))
            standing.append(found["all"][-1] or any(text[:20] in blocks[prompt["repo"]] for text in wanted))
        else:
            silent[prompt["kind"]].append(not told)
    for kind, hits in found.items():
        share(f"recalled: {kind}", hits)
    share("recalled, or among the standing decisions", standing)
    for kind, hits in silent.items():
        share(f"silent: {kind}", hits)


def search(machine, data, model):
    for each in data["threads"]:
        turns = [turn(one["user"], last_words=one["agent"], files=each["files"]) for one in each["turns"]]
        decisions = [{"type": "decide", **one} for one in each["decisions"]]
        write_thread(machine, each["id"], each["title"], machine.home / each["repo"], *turns, *decisions)
    if model:
        machine.tl("fetch-model", model, env=machine.network)
    found = defaultdict(list)
    for query in data["queries"]:
        top = [hit["id"] for hit in machine.json("search", "--limit", "3", query["text"])["threads"]]
        for kind in ("all", query["kind"]):
            found[kind].append(query["thread"] in top)
    for kind, hits in found.items():
        share(f"in the top three: {kind}", hits)


def main(which="tuning", model=""):
    for name, measure in {"recall": recall, "search": lambda *given: search(*given, model)}.items():
        if name == "recall" and model:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            machine = Machine(Path(scratch) / "home")
            print(f"{name}, {which}{model and f', with {model}'}")
            measure(machine, json.loads((LABELLED / f"{name}_{which}.json").read_text(encoding="utf-8")))
            machine.end_sessions()
            assert hook_errors(machine) == [], hook_errors(machine)
    return 0
