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
        ("The banner shows. Next: persist the consent.", ["persist the consent."]),
        ("It builds. **TODO:** sign the image. That is all.", ["sign the image."]),
        ("It builds. Still to do:\n- Sign the image", ["Sign the image"]),
        (
            "## Remaining\n\n| # | Task | Size |\n|---|---|---|\n| 1 | Sign the image | small |\n| 2 | Scan it | ✅ |",
            ["Sign the image (small)"],
        ),
        ("| Step | Status |\n|--|--|\n| Build | done |\n| Sign | ⏳ not started |", ["Sign (⏳ not started)"]),
        ("| Order | Status |\n|--|--|\n| 1041 | pending |", []),
        ("| Key | Meaning |\n|--|--|\n| Next: | the next page |", []),
        ("It builds. The natural next step is signing.", ["The natural next step is signing."]),
        ("The wizard's next step is disabled until the form is valid.", []),
        ("The tour now has a next step button.", []),
        ("Next steps:\n1. If you want, I can add examples.\n2. Ask me to shorten it.\n3. Shall I sign it?", []),
        ("Next steps:\n- Sign the image\n- I can also scan it", ["Sign the image"]),
        ("Next steps:\n- I can't sign it, so you must", ["I can't sign it, so you must"]),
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
