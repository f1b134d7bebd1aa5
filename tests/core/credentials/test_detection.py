"""Which values count as secrets, and which of those are sure enough to refuse a write or hold a file back."""

import random
import string

import pytest

from secondbrain.core.credentials.detection import credentials_in
from secondbrain.core.credentials.redaction import redact_text


def made_up(length, alphabet=string.ascii_letters + string.digits, seed=0):
    """Secrets are built here, so that no scanner finds one in the source."""
    return "".join(random.Random(length + seed).choices(alphabet, k=length - 1)) + "7"


KEY, HEX, PASSWORD = made_up(32), made_up(40, "0123456789abcdef"), "hunter" + "2"
UUID = "550e8400-e29b-41d4-a716-446655440000"

SURE = [
    ("Stripe: {}", "sk_live_" + KEY),
    ("os.environ['API_KEY'] = '{}'", KEY),
    ('os.environ["DB_PASSWORD"] = "{}"', PASSWORD),
    ('password: str = "{}"', PASSWORD),
    ('api_key: Optional[str] = "{}"', HEX),
    ('token: str | None = "{}"', KEY),
    ('let password: &str = "{}";', PASSWORD),
    ('var password string = "{}"', PASSWORD),
    ('password = SecretStr("{}")', PASSWORD),
    ("define('DB_PASSWORD', '{}');", PASSWORD),
    ('os.Setenv("SERVICE_TOKEN", "{}")', HEX),
    ('user.setPassword("{}")', PASSWORD),
    ('"args": ["--api-key", "{}"]', HEX),
    ('headers["Authorization"] = "Bearer {}"', KEY),
    ("API_KEY_PROD={}", HEX),
    ("here is my key: {}", KEY),
    ("here is my key: {}", HEX),
    ("The key for the weather service is {}.", KEY),
    ("{} is the new deploy token", KEY),
    ("{} is my password", PASSWORD),
    ("password: {}", "Example" + "2026!"),
    ("Cookie: {}", f"id={KEY}; site=example.com"),
    ("the login is admin / {}", PASSWORD),
    ("Staging creds: ada@example.com / {}.", PASSWORD),
    ("| password | {} |", PASSWORD),
    ("CREATE USER app WITH PASSWORD '{}';", PASSWORD),
    ("ALTER USER app IDENTIFIED BY '{}';", PASSWORD),
    ("postgres://app:{}@db.example.com/atlas", PASSWORD),
    ("Das Passwort ist {}", PASSWORD),
    ("пароль: {}", PASSWORD),
    ("密码是{}，别告诉别人", PASSWORD),
]
UNSURE = [
    ('password: str = "{}"', "swordfish"),
    ("os.environ.setdefault('DB_PASSWORD', '{}')", "swordfish"),
    ("{} is my PIN", "4821"),
    ("pay with {}, please", "4111 1111 1111 1111"),
    ("my card is {}", "378282246310005"),
    ("log in with admin:{}", PASSWORD),
    ("I rotated the token, so use {} from now on", KEY),
    ("try {} when it asks for a secret", KEY),
    ("postgres://postgres:{}@localhost/test", "postgres"),
    ("![](https://files.example.com/a.png?alt=media&token={})", UUID),
    ("Use {} in the docs", "sk_live_" + "x" * 24),
    ("The manual shows {}", "AKIA" + "I44QH8DHB" + "EXAMPLE"),
    ("aws_secret_access_key = {}", KEY + "EXAMPLEKEY"),
    ("Try {}", "ghp_" + "Dummy" + KEY),
]
HARMLESS = [
    "order 4111 1111 1111 1112, and row 4111111111111111",
    f"Fixed the token refresh in {HEX}.",
    f"The key change is commit {HEX}",
    f"The auth fix landed in {HEX[:12]}; the password reset is in {HEX[:7]}.",
    f"primary key: {UUID}",
    f"The token was refused, request id {KEY}",
    f"Key ID: {KEY}",
    f"api_key_id = '{KEY}'",
    f"public key: ssh-ed25519 {KEY}{KEY}",
    f"The key file's sha256 is {HEX}",
    "The token comes from OAuth2AccessTokenProviderFactory in src/auth/v2/TokenStore2Factory",
    "cache key: user:12345:profile:v2",
    "fields = ['password', 'password2', 'email']; get('token', 'default')",
    "| password | varchar(255) |\n| token | text |",
    "The password is in 1Password. The password is 12-characters long.",
    "login fails on ios17 / android; the login page is at app/login2.tsx",
    "login uses saml / oauth2, and the account lives in us-east-1 / prod",
    "docker login, then pull node:alpine3",
    "git checkout feature/login-v2 and run the account tests",
    "tests pass: 42 of them. The second pass is slower.",
    f"See the keynote at https://example.com/d/{KEY}/edit",
    "export OPENAI_API_KEY=your-key-here-1234567890abc",
]


def shortened(text):
    return text[:24]


@pytest.mark.parametrize(("shape", "secret"), SURE, ids=shortened)
def test_a_sure_secret_is_found_and_redacted(shape, secret):
    text = shape.format(secret)
    assert [credential.value for credential in credentials_in(text)] == [secret]
    assert redact_text(text) == shape.format("[redacted]")


@pytest.mark.parametrize(("shape", "secret"), UNSURE, ids=shortened)
def test_an_unsure_secret_is_only_redacted(shape, secret):
    text = shape.format(secret)
    assert credentials_in(text) == []
    assert redact_text(text) == shape.format("[redacted]")


@pytest.mark.parametrize("text", HARMLESS, ids=shortened)
def test_hashes_ids_and_talk_about_secrets_stay(text):
    assert redact_text(text) == text


def test_nearly_every_random_key_is_found_by_the_words_near_it():
    keys = [made_up(24 + seed % 20, seed=seed) for seed in range(300)]
    missed = [key for key in keys if key in redact_text(f"I made a token for you, just use {key} for now")]
    assert len(missed) <= 3


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ('{"password": "swordfish"}', 1),
        ('{"env": {"SERVICE_TOKEN": "abcd1234"}}', 1),
        ('{"url": "https://example.com/mcp?token=' + UUID + '"}', 1),
        ('{"apiKey": "", "token": "${TOKEN}", "maxTokens": 4096, "key": "Enter"}', 0),
        ('{"password": "Enter your password"}', 0),
        ('{"token": "o200k_base", "colorToken": "blue-500", "MODEL_KEY": "gpt-3.5-turbo"}', 0),
        ('{"authToken": "blue-horse-42", "secret": "blue-horse-42", "token": "my-secret-42"}', 3),
        ('{"token": "' + UUID + '"}', 1),
        ('{"status": "Tests pass: 9f8e7d6c5b4a"}', 0),
        ('{"types": {"password": "text"}, "showPassword": "never", "rememberPassword": "true"}', 0),
        ('{"args": [\n  "--api-key",\n  "a8Fk29dLq0Zx7Vb3Nm5Tt1Rr"\n]}', 1),
        ('{"fields": [\n  "password",\n  "address1"\n]}', 0),
        ('{"cookie": "session=a8Fk29dLq0Zx7Vb3Nm5Tt1Rr"}', 1),
    ],
)
def test_in_settings_the_name_is_enough(text, count):
    assert len(credentials_in(text, is_settings=True)) == count


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ('name,password\r\n"Bank, old",Tr0ub4dor&3\r\nShop,"sunny;day7"\r\n', ["Tr0ub4dor&3", "sunny;day7"]),
        ("| Site | Password |\n|---|---|\n| NAS | `Tr0ub4dor&3` |\n| Mail | 1Password |", ["Tr0ub4dor&3"]),
        ("| Token | Value |\n|---|---|\n| color-blue-500 | #0000ff |", []),
        ("The form asks for a name, password\nand more, since 2024-v2", []),
    ],
)
def test_a_column_is_known_by_its_heading(text, values):
    assert [credential.value for credential in credentials_in(text)] == values


@pytest.mark.parametrize(
    "piece", ["a,token\n", ",token", "login a", "key: aB3", "aB3", "a1 is my ", "token: str", "account a:", "a/"]
)
def test_a_long_run_of_beginnings_does_not_stall(piece):
    """Quadratic work on this much would take minutes."""
    assert redact_text("Start. key " + piece * (100_000 // len(piece))).startswith("Start.")
