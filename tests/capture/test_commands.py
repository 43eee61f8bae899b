import pytest

from threadline.capture.commands import committed_by, edited_by
from threadline.clients.steps import Command


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("sed -i 's/a/b/' one.py two.py", ["/src/one.py", "/src/two.py"]),
        ("cat > 'my notes.md' <<'EOF'\nrm inside.py > not.py\nEOF", ["/src/my notes.md"]),
        ("(cd lib && echo x >> a.txt); touch b.txt", ["/src/lib/a.txt", "/src/b.txt"]),
        ("git mv old.py new.py", ["/src/new.py"]),
        ("cp a.py lib/", ["/src/lib/a.py"]),
        ("make 2>&1 >/dev/null | tee build.log", []),
        ("echo 'a > b'; sed 's/a/b/' one.py", []),
        ('echo x > "$OUT"; rm *.pyc; rm -rf build', []),
    ],
)
def test_the_files_that_a_command_names_as_written(line, names):
    assert edited_by(Command(line, 0, ran_in="/src")) == names
    assert edited_by(Command(line, 1, ran_in="/src")) == []


@pytest.mark.parametrize(
    ("line", "code", "output", "made"),
    [
        ("git commit -m Start && git push", 1, "[main abc1234] Start\nrejected", ["abc1234 Start"]),
        ("git commit -qam 'Add the cursor'", 0, "", ["? Add the cursor"]),
        ("git commit -qm \"$(cat <<'EOF'\nAdd it\n\nBody\nEOF\n)\"", 0, "", ["? Add it"]),
        ("git commit -qm Start; git log --oneline -2", 0, "abc1234 Start\n9999999 Before", ["abc1234 Start"]),
        ("git commit -m Start; true", 0, "nothing to commit, working tree clean", []),
        ("git commit -m Start", 1, "pre-commit failed", []),
        ("echo 'git commit -m Start'", 0, "[main abc1234] Start", []),
    ],
)
def test_commits_with_and_without_a_printed_hash(line, code, output, made):
    assert committed_by(Command(line, code, output)) == made
