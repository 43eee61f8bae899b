import pytest

from threadline.text.tickets import ticket_keys


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("where did I leave off on ABC-12?", ["ABC-12"]),
        ("OPS-7: undo ABC-12, see OPS-7.", ["OPS-7", "ABC-12"]),
        ("https://example.com/browse/B2B-4410", ["B2B-4410"]),
        ("修复ABC-12的问题", ["ABC-12"]),
        ("abc-123 in prose", []),
        ("UTF-8 SHA-256 GPT-4 ISO-8601 CVE-2024-3094 RFC-7231 AES-256-GCM GPL-3.0 COVID-19 US-EAST-1", []),
        ("5B45D64D-1234-4F6A-9B3D-7E8F9A0B1C2D, L10-20, [A-Z0-9], LIB-1.2", []),
    ],
)
def test_keys_in_text(text, keys):
    assert ticket_keys(text) == keys


@pytest.mark.parametrize(
    "name", ["feat/abc-123-login", "abc-123", "dev/ABC-123_login", "fix-abc-123", "login-ABC-123", "abc-123-2fa"]
)
def test_a_key_in_a_branch_name(name):
    assert ticket_keys(name, branch=True) == ["ABC-123"]


@pytest.mark.parametrize(
    "name",
    [
        *("fix-2", "release-1.2", "wip/shutdown-07-31", "wip/snapshot-12-25", "issue-12", "patch-1", "feat/utf-8"),
        *("dependabot/npm_and_yarn/lodash-4", "renovate/jest-29.x", "show-last-30-days", "react-19", "taxes-2026"),
    ],
)
def test_a_numbered_branch_is_no_ticket(name):
    assert ticket_keys(name, branch=True) == []
