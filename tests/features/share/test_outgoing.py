import pytest

from threadline.features.share.export_resources import permalink
from threadline.features.share.outgoing import Cleaner, Own

SESSION = "5b45d64d-1c2e-4f3a-9b7d-0a1b2c3d4e5f"
OWN = Own(
    hosts=frozenset({"work-mbp", "orion", "dev"}),
    users=frozenset({"ana"}),
    sessions=frozenset({SESSION}),
    checkouts=frozenset({"/home/ana/src/orders"}),
    paths=frozenset({"/home/ana", "/bulk/odd place"}),
)
clean = Cleaner(OWN, ["https://wiki.acme.example/pay", "SEC-12", "Talk about the layoffs"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Edit /home/ana/src/orders/auth/login.py:12.", "Edit auth/login.py:12."),
        ("It is in /home/ana/src/orders.", "It is in [local path]."),
        ("See /Users/ana.ruiz, then go", "See [local path], then go"),
        ("See /Users/Ana Ruiz/My Notes/plan.md today", "See plan.md today"),
        ("Open '/Users/bo/tax returns/last year' now", "Open '[local path]' now"),
        ("See /home/ana/Documents/Acme Layoffs/plan.txt today", "See plan.txt today"),
        ('Open "/home/ana/tax returns/last year" now', 'Open "[local path]" now'),
        ("See /bulk/odd place/Acme Layoffs/plan.txt today", "See plan.txt today"),
        ("See ../../ana/Documents/tax.pdf or ../ana/bills", "See tax.pdf or [local path]"),
        ("In /bulk/odd place/sub it is", "In [local path] it is"),
        (r"At C:\Users\ana\Desktop\out.csv and \\nas\share\x", "At out.csv and [local path]"),
        ("(~/Downloads/dump.sql) or $HOME/x or ~bo/y", "(dump.sql) or [local path] or [local path]"),
        ("run --out=/tmp/x/y -I/opt/lib/inc", "run --out=[local path] -I[local path]"),
        ("In /lake/bo/run/out.parquet", "In out.parquet"),
        ("Under -Users-ana-src-orders and ../../home/ana/x", "Under [local path] and [local path]"),
        ("[notes](file:///Users/ana/notes.md)", "[notes]([local path])"),
        ("文件在/home/bo/秘密/里", "文件在[local path]"),
        ("scp ana@work-mbp.corp.example:/srv/x/y .", "scp ana@[host]:[local path] ."),
        ("On Orion, WORK-MBP and Bos-MacBook-Pro.local; ssh dev", "On [host], [host] and [host]; ssh [host]"),
        ("Try http://work-mbp:3000/x and http://orion/y", "Try [removed] and [removed]"),
        (f"Session {SESSION}, or 5b45d64d", "Session [id], or [session]"),
        (f"Run cd /home/ana/x && claude --resume {SESSION} and test", "Run [local command] and test"),
        ("Use codex resume abc-123 or claude -r", "Use [local command] or [local command]"),
        ("It fails. On my laptop the VPN is off. Retry it.", "It fails. Retry it."),
        ("Fine.\nThe disk of this\nmachine is full.\nGo on.", "Fine.\nGo on."),
        ("Key ghp_" + "a1B2" * 9, "Key [secret]"),
        ("See http://wiki.acme.example/pay/?utm_source=x, wiki.acme.example/pay", "See [removed], [removed]"),
        ("SEC-12 and talk about the layoffs, not SEC-123", "[removed] and [removed], not SEC-123"),
        ("In https://acme.slack.com/archives/D0123/p1.", "In [removed]."),
        ("/ho\u200bme/bo/x", "[local path]"),
    ],
)
def test_what_stays_behind(text, expected):
    assert clean(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Fix src/auth/login.py, ./run.sh, ../lib/x.py and docs/home/index.md and/or app/Users/List.tsx.",
        "GET /home/feed, POST /api/v1/orders, /users/42, /login and /.well-known/openid-configuration return 500.",
        "See https://example.com/home/docs/a.pdf?x=1 and https://github.com/ana/orders/blob/main/tmp/x.py",
        "The state machine and my machine learning model run on the dev server, 24/7, ~5 ms, I/O bound.",
        "Set threading.local and .env.local in docker-compose.local.yml; 2>/dev/null; run /clear.",
        "Resume the upload on branch ana/fix-login at commit 3f9c2ab1, ticket ORD-42, s/old/new/ and </div>.",
        "The home-page and my desktop app call http://localhost:3000/api/x. See home/index.html.",
        "First line.\n\n  - a list\n  - of two",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert clean(text) == text


@pytest.mark.parametrize(
    "unit", ["/a", "/a:", "a/", "'/a ", " A", "-home-", "cd a ", "A=b ", "a://", "my ", "/a=", "a-", "claude -a "]
)
def test_the_largest_text_of_one_repeated_shape_is_handled(unit):
    assert clean("/x/" + unit * (65_000 // len(unit)) + "\nThe end.").endswith("The end.")


@pytest.mark.parametrize(
    ("repo", "expected"),
    [
        ("github.com/a/b", "https://github.com/a/b/blob/c0ffee1/my%20file.py"),
        ("gitlab.com/a/g/b", "https://gitlab.com/a/g/b/-/blob/c0ffee1/my%20file.py"),
        ("bitbucket.org/a/b", "https://bitbucket.org/a/b/src/c0ffee1/my%20file.py"),
        ("ssh-alias/a/b", ""),
    ],
)
def test_permalinks(repo, expected):
    assert permalink(repo, "c0ffee1", "my file.py") == expected
