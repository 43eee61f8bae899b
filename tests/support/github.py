"""A stand-in for GitHub on loopback, for the real `gh`.

gh speaks plain HTTP to the host `github.localhost`, and every proxy setting points here, so it can reach nothing else.
Import the `github` fixture into a test module. GH_UNDER_TEST may name another build of gh.
"""

import json
import os
import re
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

HOST = "github.localhost"
ORDERS = "acme/orders"
GH = os.environ.get("GH_UNDER_TEST") or shutil.which("gh")


def url(path, repo=ORDERS):
    return f"https://{HOST}/{repo}/{path}"


@pytest.fixture
def github(machine):
    if not GH:
        pytest.skip("gh is not installed")
    server = GitHub()
    programs = machine.home / ".programs"
    programs.mkdir()
    (programs / "gh").symlink_to(GH)
    proxy = f"http://127.0.0.1:{server.server_port}"
    machine.env |= {"GH_HOST": HOST, "GH_TOKEN": "stand-in", "HTTP_PROXY": proxy, "HTTPS_PROXY": proxy}
    machine.env["PATH"] = f"{programs}:{machine.env['PATH']}"
    yield server
    server.shutdown()
    server.server_close()


class GitHub(ThreadingHTTPServer):
    """`trouble` holds what to do instead for the next requests: (status, body), None to answer, or a function."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Exchange)
        self.items = {ORDERS: {}}  # by repository and number, oldest first
        self.parents, self.runs, self.commits = {}, {}, {}
        self.requests, self.trouble = [], []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def pr(self, number, branch="elsewhere", repo=ORDERS, source=ORDERS, checks=None, assignees=(), **fields):
        self.items.setdefault(repo, {})[number] = {
            **_item("PullRequest", url(f"pull/{number}", repo), assignees),
            "state": "OPEN",
            "isDraft": False,
            "mergedAt": None,
            "closedAt": None,
            "reviewDecision": None,
            "viewerDidAuthor": False,
            "headRefName": branch,
            "headRefOid": "0" * 40,
            "headRepository": source and {"nameWithOwner": source},
            "commits": {"nodes": [{"commit": {"statusCheckRollup": checks and {"state": checks}}}]},
            **fields,
        }

    def merge(self, number, branch="elsewhere", at="2099-01-01T00:00:00Z", **fields):
        self.pr(number, branch, state="MERGED", mergedAt=at, closedAt=at, **fields)

    def issue(self, number, state="OPEN", assignees=()):
        self.items[ORDERS][number] = _item("Issue", url(f"issues/{number}"), assignees) | {"issueState": state}

    def answer(self, address, request):
        self.requests.append(address)
        trouble = self.trouble.pop(0) if self.trouble else None
        if instead := (trouble() if callable(trouble) else trouble):
            return instead
        if address == f"http://api.{HOST}/graphql":
            return 200, self._graphql(request["query"], request["variables"])
        run = self.runs.get(address.removeprefix(f"http://api.{HOST}/repos/{ORDERS}/actions/runs/"))
        return (200, run) if run else (404, {"message": "Not Found"})

    def _graphql(self, query, variables):
        data, errors = {}, []
        for n, field, rest in re.findall(r"q(\d+): repository\(.*?found: (\w+)\(([^)]*)", query, re.S):
            repo, which = f"{variables[f'owner{n}']}/{variables[f'name{n}']}", variables[f"which{n}"]
            if repo not in self.items:
                data[f"q{n}"] = None
                errors.append(
                    {"path": [f"q{n}"], "message": f"Could not resolve to a Repository with the name '{repo}'."}
                )
            elif field == "pullRequests":
                parent = self.parents.get(repo) and {"nameWithOwner": self.parents[repo]}
                size, start = int(re.search(r"first: (\d+)", rest)[1]), int(variables[f"after{n}"] or 0)
                prs = [pr for pr in reversed(self.items[repo].values()) if pr.get("headRefName") == which]
                paging = {"hasNextPage": start + size < len(prs), "endCursor": str(start + size)}
                data[f"q{n}"] = {"parent": parent, "found": {"nodes": prs[start : start + size], "pageInfo": paging}}
            elif field == "object":
                state = self.commits.get(which)
                data[f"q{n}"] = {"found": state and {"__typename": "Commit", "statusCheckRollup": {"state": state}}}
            else:
                data[f"q{n}"] = {"found": self.items[repo].get(which)}
                if which not in self.items[repo]:
                    errors.append({"path": [f"q{n}", "found"], "message": f"Could not resolve to an issue {which}."})
        return {"data": data} | ({"errors": errors} if errors else {})


def _item(kind, address, assignees):
    return {
        "__typename": kind,
        "url": address,
        "title": "A title",
        "assignees": {"nodes": [{"login": each} for each in assignees]},
    }


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        status, body = self.server.answer(self.path, json.loads(self._body() or "null"))
        if not self.headers["Authorization"]:
            status, body = 401, {"message": "This endpoint requires you to be authenticated."}
        self.close_connection = True
        if status is None:  # the line goes dead
            return
        data = body.encode() if isinstance(body, str) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if isinstance(body, str) else "application/json; charset=utf-8")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_CONNECT = do_GET

    def _body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def log_message(self, *_):
        pass
