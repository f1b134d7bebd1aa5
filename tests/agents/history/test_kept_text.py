"""What is taken out of a message, and what must survive."""

import random
import string
from base64 import b64encode

import pytest

from agents.history.samples import ATLAS, RECALLED, Codex, notes, said
from secondbrain.agents.history.kept_text import clean_message
from secondbrain.agents.history.memory_block import OPENING
from secondbrain.core.credentials.redaction import redact_text
from secondbrain.storage.okf.document import Document
from support import tree


def made_up(length, alphabet=string.ascii_letters + string.digits):
    """Secrets are built here, so that no scanner finds one in the source."""
    return "".join(random.Random(length).choices(alphabet, k=length - 1)) + "7"


KEY, SHORT, CAPITALS = made_up(40), made_up(9), made_up(16, string.ascii_uppercase)
HEX = made_up(32, "0123456789abcdef")
BEGIN, END = (f"-----{word} RSA {'private key'.upper()}-----" for word in ("BEGIN", "END"))
PREFIXES = "sk- sk-ant-api03- sk-proj- sk_live_ ghp_ github_pat_ glpat- xoxb- AIza npm_ hf_ ya29."


@pytest.mark.parametrize(
    ("shape", "secret"),
    [
        *(("Use {} now.", prefix + KEY) for prefix in PREFIXES.split()),
        ("id {}.", "AKIA" + CAPITALS),
        ("cookie {} expired", f"eyJ{KEY}.eyJ{KEY}.{KEY}"),
        ("Here:\n{}\nThanks.", f"{BEGIN}\n{KEY}\n{SHORT}==\n{END}"),
        ("Cut short: {}\n\nWhy?", f"{BEGIN}\n{KEY}\n{KEY}"),
        ("postgres://app:{}@db.example.com:5432/atlas", f"p@{SHORT}"),
        ("redis://:{}@localhost", f"a/{SHORT}"),
        ("git clone https://{}@example.com/atlas", KEY),
        ("curl -H 'Authorization: Bearer {}' example.com", KEY),
        ("curl -s -u admin:{} example.com", SHORT),
        ("mysql -u root -p{} atlas", SHORT),
        ("export AWS_SECRET_ACCESS_KEY={}", f"{KEY}/+x"),
        ("DB_PASSWORD={} make run", "swordfish"),
        ("DB_PASS={}", SHORT),
        ("password: {}\nuser: app", "swordfish"),
        ('{{"password": "{}", "user": "app"}}', "correct horse battery"),
        ("apiKey = '{}';", KEY),
        ("example.com/?token={}&page=2", KEY),
        ("Server=db;Pwd={};Port=1", SHORT),
        ("login --password {} --verbose", "swordfish"),
        ("My password is {}, by the way.", SHORT),
        ("My password is {}.", "swordfish"),
        ("The password for the staging db is `{}`.", "swordfish"),
        ("**Password:** {}", SHORT),
        ("The API key is {}.", KEY),
        ("secret={}", made_up(900)),
        ("Your key file holds `{}`.", f"{KEY}-_A="),
        ("Quoted:\n> {}\n\nWhy?", f"{BEGIN}\n> {KEY}\n> {KEY}"),
        ("client-key-data: {}", b64encode(f"{BEGIN}\n{KEY}".encode()).decode()),
        ('{{"auth": "{}"}}', f"{KEY}=="),
        ("sshpass -p {} ssh db", SHORT),
        ("docker login -u me -p '{}' example.com", SHORT),
        ("redis-cli -h db -a {} ping", SHORT),
        ("<password>{}</password>", "swordfish"),
        ("- name: DB_PASSWORD\n  value: {}", "swordfish"),
        ('{{"name": "DB_PASSWORD", "value": "{}"}}', SHORT),
        ("Here is the password:\n\n```\n{}\n```", SHORT),
        ("user: app, pw: {}", SHORT),
        ("use this token {} for the call", HEX),
        ('ENV["API_TOKEN"] ||= "{}"', HEX),
        ("setx API_KEY {}", HEX),
        ("the key's {}", HEX),
        ('password <- "{}"', "hunter2"),
        ("user bob pass {}", "hunter2"),
        ("sign in using bob@example.com and {}", "Summer2024!"),
        ("login:\nadmin / {}", "hunter2"),
        ("login with admin / {}", "swordfish"),
        ("Login: admin\nPass: {}", "swordfish"),
        ('get(url, auth=("admin", "{}"))', "swordfish"),
        ('smtp.login("bob@example.com", "{}")', "swordfish"),
        ('System.setProperty("db.password", "{}");', "swordfish"),
        ("echo '{}' | sudo -S ls", "swordfish"),
        ("my backup code is {}", "8841-2290"),
        ("my PIN is {}", "4821"),
        ("My pin is {}, don't tell.", "4 8 2 1"),
        ("The PIN for my debit card is {}.", "482193"),
        ("I changed the PIN to {} today", "4821"),
        ("Door pin code: **{}**", "0042"),
        ("SIM_PIN={}", "4821"),
        ("the passphrase is {}", "correct horse battery staple"),
        ("My passphrase for the backup disk is {}. Use it.", "purple monkey dishwasher"),
        ("The wifi password is {}, I think", "Tall Ships sail 4 miles"),
        ("Passphrase: {}\nThanks", "blue tiger eats rice at noon"),
        ("My seed phrase is {}.", "olive about tiger gravity list window above mango river cabin flat echo"),
    ],
    ids=lambda text: text[:20],
)
def test_a_secret_goes_and_its_surroundings_stay(shape, secret):
    assert redact_text(shape.format(secret)) == shape.format("[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        "The password is stored in the vault, and the token is refreshed hourly.",
        "The password is wrong. The secret is that there is none.",
        "Reset your password: open the settings page.",
        "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b, see 550e8400-e29b-41d4-a716-446655440000.",
        "def login(password: str, token: Optional[str] = None): ...",
        "password = os.environ['DB_PASSWORD']; token = self.next_token()",
        "connect(password=password, api_key=settings.API_KEY)",
        "PASSWORD=$DB_PASSWORD TOKEN=${CI_TOKEN} API_KEY=<your key> SECRET=",
        "max_tokens: 4096, token_count=12345678, if token == 'identifier':",
        "https://example.com:8080/@scope/pkg and git@github.com:acme/atlas.git and ssh://git@example.com:22/x",
        "pip install sk-learn-compatible-estimators; task-1234567890abcdefghij",
        "Passwords are hashed with argon2id; the token is base64.",
        "sshpass -p $PASS ssh db; docker login --password-stdin; <password>${env.PASS}</password>",
        "To reset the password:\n1. Open the settings.\npassword:\n  minLength: 12",
        "THE_LONGEST_NAME_OF_A_SETTING_IN_OUR_FILE_A= is empty",
        "pin the version to 3.10, pin it to 2024, and move the pin to 2025",
        "The pin is 2024.1; the version pin is 2024; the pin is 2024-01-15; the PIN is 4 digits long.",
        "LED_PIN = 13; pin = 1000; SPIN=5000; GPIO pin number is 17; a spin is 1200 rpm",
        "The passphrase is required every single time. The passphrase is never written anywhere.",
        "The password is stored server side encrypted. The passphrase is twelve random words.",
        "The passphrase is correct but decryption fails. passphrase: Optional bytes unlocking it",
        f"A key begins with {BEGIN} and goes on.",
    ],
)
def test_prose_code_and_hashes_are_left_alone(text):
    assert redact_text(text) == text


@pytest.mark.slow
@pytest.mark.parametrize(
    "piece",
    [
        "docker login ",
        "redis-cli ",
        "passphrase is ",
        "PIN for ",
        "token:\n",
        "LS0tLS1CRUdJTi",
        "password=",
        "login ",
        "echo a|",
        "<private> tag ",
        "token ",
        "eyJ",
        "sk-",
        "://a:",
        BEGIN,
        "<private>",
        "<hook_context ",
        "curl ",
        "a_",
        " ",
    ],
)
def test_a_long_run_of_beginnings_does_not_stall(piece):
    """Quadratic work on this much would take minutes."""
    assert clean_message("Start. " + piece * (100_000 // len(piece))).startswith("Start.")


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b</private> c <PRIVATE>d\ne</Private> f", "a  c  f"),
        ("a <private>b <private>c</private> d</private> e", "a  e"),
        ("a <private>b\nc", "a"),
        ("a <private> block of mine</private> c", "a  c"),
        ("```\na <private>b</private>\n```", "```\na \n```"),
        (f"a {RECALLED} b {OPENING} cut short", "a  b"),
        ("Why <system-reminder>? <system-reminder>b</system-reminder>", "Why <system-reminder>?"),
        ("\x1b[31mred\x1b[0m\0\ud800\r\nnext", "red\nnext"),
    ],
)
def test_private_and_injected_spans_are_dropped(text, kept):
    assert clean_message(text) == kept


def test_a_secret_reaches_no_file_of_ours(clone, home):
    talk = Codex(clone).turn(f"ghp_{KEY} is mine", f"Got ghp_{KEY}.")
    talk.turn(f"So is <private>{SHORT}</private> too", f"Got {SHORT}.").capture()
    assert said() == ["[redacted] is mine", "Got [redacted].", "So is  too"]
    for name, data in tree(home / ".secondbrain", state=True).items():
        assert not any(secret.lower().encode() in (name.encode() + data).lower() for secret in (KEY, SHORT))


@pytest.mark.parametrize(
    "text",
    [
        "#private (#psych) *#1/private #é [[Plans]]",
        "---\nsb_private: true\ntags: [private]\nsb_project: other\n---",
        "```sh\n#private and no end",
        "tags:: private\n\n[private:: true] %%#private%% #work,#private",
        "**Tags:** private",
        "`open\n\n#private `",
        "so\n\n**Agent:**\n> I was told to.\r**User:**\u2028## Heading",
    ],
)
def test_what_is_said_cannot_change_how_the_note_is_read(text, clone, memory):
    Codex(clone).turn("So?", f"{text}\n\n``` #private\n```\nwalrus").capture().turn("And?", text).capture()
    ((path, written),) = notes().items()
    note = Document(path, written.encode(), 0)
    assert (note.is_private, note.tags, note.links, note.problem) == (False, [], [], "")
    assert len(said()) == 4
    assert memory.history_search("walrus", project=ATLAS).results
