import base64
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from threadline.text.secrets import scrub, scrub_strictly

# Tokens are put together here, so that no scanner finds one in the repository.
NOISE = "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0hL" * 4
UUID = "5b45d64d-1c2e-4f6a-9b3d-7e8f9a0b1c2d"
COMMIT = "3f2a9c1d4e5b6a7c8d9e0f1a2b3c4d5e6f7a8b9c"
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
TOKENS = [
    *(prefix + NOISE[:48] for prefix in ("sk-ant-" + "api03-", "sk-" + "proj-", "sk-", "github_" + "pat_", "ya29.")),
    *(prefix + "_" + NOISE[:36] for prefix in ("ghp", "gho", "ghs", "npm", "hf", "sk_live", "rk_test", "whsec")),
    "glpat" + "-" + NOISE[:20],
    "AKIA" + NOISE[:16].upper(),
    *(prefix + NOISE[:34] for prefix in ("dckr" + "_pat_", "hvs" + ".", "ATA" + "TT", "123456789:" + "AA")),
    "AIza" + NOISE[:35],
    "xoxb" + "-1234567890-" + NOISE[:24],
    "pypi-" + "AgE" + NOISE[:60],
    "eyJ" + NOISE[:20] + ".eyJ" + NOISE[:30] + "." + NOISE[:43],
    f"{BEGIN}\n{NOISE[:64]}\n{NOISE[:64]}\nAb==\n{END}",
    f"{BEGIN}\\n{NOISE[:64]}\\n{NOISE[:64]}\\n{END}",
    f"{BEGIN}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n{NOISE[:64]}\n{END}",
    f"{BEGIN}\n{NOISE[:64]}\n{NOISE[:30]}",
]
IN_PLACE = [
    ("https://hooks.slack.com/services/{}", "T0000AAAA/B0000BBBB/" + NOISE[:24]),
    ("postgres://app:{}@db.example.com:5432/orders", "hunter2"),
    ("postgres://app:{}@db.example.com/orders", "k9Zt/Qw+3x/a=="),
    ("redis://:{}@localhost", "p@ss:word"),
    ("Authorization: Bearer {}", NOISE[:30]),
    ("Authorization: Basic {}", base64.b64encode(b"user:hunter2").decode()),
    ("Authorization: token {}", COMMIT),
    ("export DB_PASSWORD={} && make", "hunter2"),
    ("PGPASSWORD={} psql", "correcthorse"),
    ("password: {}.", "Tr0ub4dor&3"),
    ('{{"password": "{}", "user": "app"}}', "swordfish"),
    ("api_key: {}", NOISE[:24]),
    ("apiKey = '{}'", NOISE[:24]),
    ("HEROKU_API_KEY={}", UUID),
    ("aws_secret_access_key = {}", NOISE[:13] + "/" + NOISE[:7] + "/" + NOISE[:18]),
    ("https://example.com/a?access_token={}&page=2", NOISE[:24]),
    ("https://example.com/a?v=1&sig={}", NOISE[:40]),
    ("curl -u admin:{} example.com", "hunter2"),
    ("login --token {}", NOISE[:24]),
    *(
        (frame, secret)
        for secret in ("Wint3r2026x", NOISE[:22])
        for frame in (
            "the password is {}",
            "The password for the staging db is {}, try again",
            "I changed the admin password to {}.",
            "use {} as the password",
            "das Passwort ist {}",
            "密码是{}",
            '(to "What is the DB password?") {}',
            "login is admin / {}",
            "DB_PASSWORD_PROD={}",
            "**Password:** `{}`",
            "| password | {} |",
            "password:\n```\n{}\n```",
            "<password>{}</password>",
            '<add key="SmtpPassword" value="{}" />',
            "- name: DB_PASSWORD\n  value: {}",
            "define('DB_PASSWORD', '{}');",
            "Server=db;User Id=sa;Password={};Encrypt=true",
            "machine example.com login dana password {}",
            "ALTER USER app WITH PASSWORD '{}';",
            "CREATE USER app IDENTIFIED BY '{}';",
            "mysql -uroot -p{} orders",
            "sshpass -p {} ssh db",
            "docker login -u me -p {}",
            "echo '{}' | docker login -u me --password-stdin",
            "redis-cli -h db -a {} ping",
            "htpasswd -b .htpasswd dana {}",
            "app:{}@tcp(db:3306)/orders",
            "JWT_SECRET={}",
        )
    ),
    *(
        (frame, NOISE[:24])
        for frame in (
            "OPENAI_KEY={}",
            "Secret access key: {}",
            "Cookie: theme=dark; sessionid={}",
            "https://{}@example.com/repo.git",
            "here's my api key {} can you try it",
            "gh secret set DEPLOY --body {}",
            "curl -H 'X-Api-Key: {}' example.com",
        )
    ),
    ('password = "{}"', "my dog, Rex (2)"),
    ("PASSWORD='{}'", "a[b] c"),
    ("the password is {}", "correct-horse-battery-staple"),
    ("Temporary password: {}", "Rt4(nP8)zq!1"),
    ("the password for the store in android/app should be {}, thanks", "harbourRelease7"),
    ("Das Passwort lautet {}, bitte eintragen", "Möhre#2031"),
    ("the wifi password is {}", "Pepper the poodle 2017"),
    ("my app password ({}) stopped working", "qxzv bkwp mnrt jhgd"),
    ('s.login("ops@example.com", "{}")', "Gr33nTea!cup"),
    ("Sign in with `ops` / `{}`", "maple.Window.48"),
    ("Secret access key: {}", NOISE[:10]),
    ("https://{}@example.com/repo.git", NOISE[:10]),
    ("my PIN is {}", "4821"),
    ("here you go: {}", NOISE[:40]),
    ("cut off: {}", f"{BEGIN}\n{NOISE[:64]}\naB3d"),
]
WORDS = [
    f"reverted {COMMIT} in session {UUID}",
    f"the commit that broke the token: {COMMIT}",
    f"token: {UUID}",
    "password: required",
    "password: argon2id",
    "password: 12-character minimum",
    "the token expired",
    "RYXHF1ZN8S",
    "the login work is in quiet-lantern-b1ke",
    "pin: numpy==1.26.4, and the secret is 256-bit",
    "the password is base64url encoded. Set the password to PBKDF2-HMAC-SHA256",
    "the password form broke in Django4.2, see acme/orders#123 and ask dana@example.com!",
    "password: at least 12",
    "the password is wrong, and the passphrase is case-sensitive",
    "the password is hashed with Argon2id in UserV2Controller",
    '"password": "Enter your password"',
    "PASSWORD_MIN_LENGTH=12 TOKEN_URL=https://example.com/oauth2 cache_key=user-42-v2",
    "make the tests pass on python3.13, then pin ruff==0.17",
    "the key is TestRun_SSHDockerSync2 and the login branch is fix-oauth2-v3-login",
    "docker run -p 8080:80 app && mkdir -p build && mysql -p orders",
    f"the auth fix is in {COMMIT}",
    "Token: expired again, see auth.py:42",
    "refresh token: ABC-123",
    "Bearer authentication and basic configuration",
    "bearer token-based-auth-v2",
    "token = get_token(user_id)",
    "password = settings.db_password2",
    "password=os.environ['DB_PASSWORD']",
    "api_key=OPENAI_API_KEY_V2",
    "accessToken: refreshedAccessTokenValue",
    "PASSWORD=$DB_PASSWORD TOKEN=${TOKEN} API_KEY=<your-key> SECRET=********",
    "PWD=/home/dev/src/app2",
    "private_key: ~/.ssh/id_ed25519",
    "secret: config/secrets/prod2.yaml",
    "max_token=100000 next_page_token=" + NOISE[:20],
    "postgres://user:password@localhost/db and postgres://app:${PASS}@db",
    "http://localhost:8080/pkg/Vue3@latest file://C:/Users/Dana@work docker://tools:stable/base@sha256",
    "https://example.com:8080/users/@me ssh://git@example.com:22/a.git git@example.com:a/b.git",
    "task-runner-configuration-for-nightly-builds sk-learn-pipeline-for-the-churn-model",
    "npm_config_registry_override_for_ci hf_hub_download_with_retries_and_backoff",
    f"the file starts with {BEGIN} and so is PKCS1",
]


@pytest.mark.parametrize("token", TOKENS, ids=range(len(TOKENS)))
def test_a_known_shape_is_masked_and_its_neighbours_stay(token):
    assert scrub(f"use {token} for now") == ("use [secret] for now", 1)
    assert scrub(f'TOKEN="{token}", then ({token}).') == ('TOKEN="[secret]", then ([secret]).', 2)


@pytest.mark.parametrize(("frame", "secret"), IN_PLACE, ids=[frame for frame, _ in IN_PLACE])
def test_a_value_in_a_telling_place_is_masked(frame, secret):
    assert scrub(frame.format(secret)) == (frame.format("[secret]"), 1)


@pytest.mark.parametrize("text", WORDS)
def test_words_are_left_alone(text):
    assert scrub(text) == (text, 0)


LINES = Path(__file__).with_name("secret_forms.txt").read_text(encoding="utf-8").splitlines()
FORMS = [line.replace("⏎", "\n") for line in LINES if not line.startswith("# ")]


def as_typed(form):
    return re.sub("[«»]", "", form)


@pytest.mark.parametrize("form", FORMS)
def test_of_what_people_type_only_the_secret_goes(form):
    assert scrub(as_typed(form))[0] == re.sub("«.*?»", "[secret]", form)


def test_a_doubtful_word_goes_only_from_text_that_travels():
    text = f"Invoice2026 opens it, as of {COMMIT} on fix-harbour-2024"
    assert scrub(text) == (text, 0)
    assert scrub_strictly(text) == (text.replace("Invoice2026", "[secret]"), 1)


PIECES = [
    *map(as_typed, FORMS),
    *TOKENS,
    *WORDS,
    *(frame.format(secret) for frame, secret in IN_PLACE),
    *" \n=:@'\"",
    "token",
    "[secret]",
]


@pytest.mark.parametrize("clean", [scrub, scrub_strictly])
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=8).map("".join))
def test_scrubbing_twice_changes_nothing(clean, text):
    once, _ = clean(text)
    assert clean(once) == (once, 0)
