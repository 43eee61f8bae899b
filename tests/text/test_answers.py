import pytest

from threadline.text.answers import closing_question, what_remains


@pytest.mark.parametrize(
    ("answer", "remains"),
    [
        (
            "Done.\n\n## Next steps\n\n1. Backfill\n   - tenants first\n2. Update the runbook",
            ["Backfill", "Update the runbook"],
        ),
        ("Done.\n\n**Remaining:** the tenant imports", ["the tenant imports"]),
        ("- [x] Read\n- [ ] Write the docs", ["Write the docs"]),
        ("It reads in batches. The runbook still needs a section.", ["The runbook still needs a section."]),
        ("Next steps:\n- Commit the changes\n- Backfill the cursor", ["Backfill the cursor", "Commit the changes"]),
        ("Fertig.\n\nNächste Schritte:\n- Migration ausführen", ["Migration ausführen"]),
        ("Next steps:\n- ✅ Backfill\n- ~~Runbook~~", []),
        ("Remaining: none", []),
        ("**Remaining items (all done now):**\n- Added the index", []),
        ("The CLI now prints what remains of the quota.", []),
        ("All done. Nothing is left to do.", []),
        ("Fixed the remaining issues.", []),
        ("Two unrelated tests still fail, as they did before.", []),
        ("```\n# TODO: remove\n- [ ] in a template\n```", []),
    ],
)
def test_what_remains(answer, remains):
    assert what_remains(answer) == remains


@pytest.mark.parametrize(
    ("answer", "question"),
    [
        ("It works.\n\nShall I raise the batch size to 5,000?", "Shall I raise the batch size to 5,000?"),
        ("I could add an index. Want me to?", "I could add an index. Want me to?"),
        (
            "Which store do you prefer here?\n\n1. Redis\n2. Postgres",
            "Which store do you prefer here? 1. Redis 2. Postgres",
        ),
        ("It works. Anything else?", ""),
        ("Why did it fail?\n\n" + "The lock was held too long. " * 10, ""),
    ],
)
def test_the_closing_question(answer, question):
    assert closing_question(answer) == question
