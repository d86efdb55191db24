"""One detector serves the audit, `pack`, `record` and transcripts."""

import json
import shlex
import string
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillyard.agents.demonstration import Act
from skillyard.authoring.recording.drafting import draft
from skillyard.checks.audit.masking import mask_secrets
from skillyard.checks.audit.secrets.detector import Certainty, find_secrets
from skillyard.checks.audit.secrets.files import holds_secrets
from skillyard.evals.hiding import cleaned, hider

COMMANDS = [
    "export {name}={value}",
    "{name}={value} make deploy",
    "cd app && env A=1 {name}={value} ./run; ls",
    "heroku config:set {name}={value} -a shop",
    "docker run -e {name}={value} \\\n  shop",
    "docker run -e {setting} shop",
    "deploy --{option} {value} --force",
    "deploy --{option}={value}",
    "set -gx {name} {value}",
    "mysqldump -uroot -p{value} shop",
    "mysql -e 'select 1;' \\\n  -p{value}",
    "sshpass -p {value} ssh -p 22 host",
    "curl -su me:{value} host",
    "sqlcmd -U sa -P {value}",
    "docker login --password-stdin <<< {value}",
]
_QUALIFIERS = st.lists(st.sampled_from(["DB", "STAGING", "GITHUB", "LIVE", "V2"]), max_size=2)
_NAMES = st.tuples(
    _QUALIFIERS,
    st.sampled_from(["PASSWORD", "TOKEN", "API_KEY", "SECRET", "PASS", "PASSPHRASE"]),
    _QUALIFIERS,
).map(lambda parts: "_".join([*parts[0], parts[1], *parts[2]]))
_MARKS = "Zq7", "Xj4", "Wv9"
_FILLING = st.text(string.punctuation + " aé", max_size=3)
_SECRETS = st.tuples(
    st.sampled_from(["", "/", "(", "!"]), _FILLING, _FILLING, st.sampled_from(["", "Secret"])
).map(lambda parts: "{0}{4}{1}{5}{2}{6}{3}".format(*parts, *_MARKS))
_QUOTINGS = [
    shlex.quote,
    lambda value: '"' + "".join(f"\\{one}" if one in '"\\$`' else one for one in value) + '"',
    lambda value: "".join(one if one.isalnum() else f"\\{one}" for one in value),
    lambda value: f"'{value[:2]}'{shlex.quote(value[2:])}",
]


def drafted(*commands):
    acts = [Act("run", command, "/code/app") for command in commands]
    return draft("demo", acts, root=Path("/code/app"), home=Path("/users/me"), env={}, request="Do it")


@settings(max_examples=300, derandomize=True)
@given(st.sampled_from(COMMANDS), _NAMES, _SECRETS, st.sampled_from(_QUOTINGS))
def test_no_part_of_a_planted_secret_is_written(template, name, secret, quoted):
    option, setting = name.lower().replace("_", "-"), shlex.quote(f"{name}={secret}")
    command = template.format(name=name, option=option, value=quoted(secret), setting=setting)
    written = json.dumps(vars(drafted(command))) + mask_secrets(command, Certainty.POSSIBLE)
    assert [mark for mark in _MARKS if mark.lower() in written.lower()] == []


@pytest.mark.parametrize(
    "word", ["a'b c'\"d\"", r"a\ b\;c", '"a\\"b(c"', "'a'\\''b cd'", "$'ab cd'", "/Ab1/Cd2"]
)
def test_a_value_is_what_the_shell_makes_of_it(word):
    command = f"TOKEN={word} printenv TOKEN"
    done = subprocess.run(["bash", "-c", command], capture_output=True, encoding="utf-8", check=True)
    assert [one.value for one in find_secrets(command.encode(), Certainty.POSSIBLE)] == [done.stdout[:-1]]


@pytest.mark.parametrize("password", ["Tr0ub4dorSecret", "mysecret", "my_token=1"])
def test_a_password_names_no_variable_and_hides_no_other_word(password):
    found = drafted(f"mysqldump -uroot -p{password} shop")
    assert "mysqldump -uroot -p${SECRET} shop" in found.files["SKILL.md"]


@pytest.mark.parametrize(
    "command",
    [
        *("KEY={} make", "PASSWORD_FOR_HOST={} make", "DEPLOYKEY={} make", "PASSWORD+={} make"),
        *("PASSWORD='<{}>' make", "PASSWORD='~/{}' make", "PASSWORD=a,b={} make", "PASSWORD=$${} make"),
        *(
            'mysql "-p{}"',
            "redis-cli AUTH {}",
            "twine upload -p {} a",
            "echo {} > ~/.token",
            "curl -b a={} b",
        ),
    ],
)
def test_a_value_that_looks_random_goes_where_the_place_is_in_doubt(command):
    assert "tulip" not in json.dumps(vars(drafted(command.format("Zq7tulipX4w"))))


def test_an_encoded_secret_goes_too():
    found = drafted("export DB_PASSWORD='tulip@rose'", "connect tulip%40rose dHVsaXBAcm9zZQ==")
    assert "connect ${DB_PASSWORD} ${DB_PASSWORD}" in found.files["SKILL.md"]


@pytest.mark.parametrize(
    "text",
    [
        *("mysql -u root -pWinter2026! shop", "curl -u me:Winter2026! host", "PGPASSWORD=Winter2026! psql"),
        *("db_password: Winter2026!", '{"dbPasswordProd": "Winter2026!"}', "deploy --password Winter2026!"),
        *("$env:DB_PASS = 'Winter2026!'", "os.environ['TOKEN_X'] = 'Winter2026!'", "ENV DB_PWD Winter2026!"),
        *("Server=db;Pwd=Winter2026!;Uid=me", "- name: DB_PASSWORD\n  value: Winter2026!"),
        *(
            "${DB_PASSWORD:-Winter2026!}",
            'sh -c "DB_PASSWORD=Winter2026! make"',
            "Run `zip -P Winter2026! a`.",
        ),
        *("ALTER USER a WITH PASSWORD 'Winter2026!';", "It's DB_PASSWORD=Winter2026! and that's all"),
    ],
)
def test_what_is_reported(text):
    assert [secret.value for secret in find_secrets(text.encode())] == ["Winter2026!"]
    assert mask_secrets(text) == text.replace("Winter2026!", "*" * 11)


@pytest.mark.parametrize(
    "text",
    [
        *("mysql -u root -p shop", 'mysql -p"$DB_PASSWORD"', "curl -u user:password host", "TOKEN=<token>"),
        *(
            "password = input('Password: ')",
            "max_tokens=4096",
            "TOKEN_FILE=run2/a1b2c3d4e5",
            "password: string",
        ),
        *("API_KEY=your-key-123456", "token: ${{ secrets.TOKEN }}", "postgres://postgres:postgres@db"),
    ],
)
def test_what_is_not_reported(text):
    assert find_secrets(text.encode()) == []


def test_files_of_secrets_are_told_by_their_names():
    secret = ["secrets.yaml", "credentials.csv", "prod.secrets.json", "Secrets-prod.YML", "passwords.txt"]
    harmless = ["secrets.md", "secrets.py", "secrets.example.yaml", "secretary.json", ".env.example"]
    assert list(filter(holds_secrets, secret + harmless)) == secret


def test_a_transcript_keeps_no_secret():
    steps = [{"command": "mysql -pWinter2026! shop"}, {"api_key": "tulip"}, "DB_PASS_LIVE=rose", "lily-1234"]
    kept = cleaned({"steps": steps, "text": "I used Winter2026!"}, hider({"TOKEN_GITHUB": "lily-1234"}))
    assert kept == {
        "steps": [
            {"command": "mysql -p*********** shop"},
            {"api_key": "[hidden]"},
            "DB_PASS_LIVE=****",
            "[hidden]",
        ],
        "text": "I used [hidden]",
    }


@pytest.mark.parametrize(
    "template",
    [
        "./deploy.sh -u admin -p {}",
        "twine upload -p {} dist/*",
        "redis-cli -h cache AUTH {}",
        "mysqladmin -u root password {}",
        "lftp -u me,{} host",
        "xfreerdp /u:me /p:{} /v:host",
        "net user me {} /add",
        "security unlock-keychain -p {} login.keychain",
        "echo 'db:5432:shop:me:{}' >> ~/.pgpass",
        "machine host.test login me password {}",
        "psql -c \"ALTER USER me PASSWORD '{}'\"",
        "DSN=me:{}@tcp(db:3306)/shop",
        "define('DB_PASSWORD', '{}');",
        "smtp.login('me', '{}')",
        "read -r DB_PASSWORD <<< {}",
        "DB_KENNWORT={}",
        "**Password:** {}",
    ],
)
def test_other_places_of_a_password(template):
    text = template.format("Winter2026!")
    assert [secret.value for secret in find_secrets(text.encode())] == ["Winter2026!"]


@pytest.mark.parametrize("value", ["7/Zq8vLm3xKp71+abc", "correct horse battery"])
def test_a_secret_may_look_like_a_path_or_a_sentence(value):
    assert [one.value for one in find_secrets(f"DB_PASSWORD='{value}' make".encode())] == [value]


def test_a_recording_drops_a_generated_argument_of_an_unknown_program():
    assert "unlock prod ${SECRET}" in drafted("unlock prod Zq8vLm3xKp71").files["SKILL.md"]


@pytest.mark.parametrize(
    "command",
    [
        "docker run -u 1000 -p 8080:80 shop",
        "journalctl -u nginx -p err > errors.txt",
        "git cherry-pick 3f9a1c07be42",
        "mvn test -Dtest=Base64EncoderTest",
        "cp build/app.Zq8vLm3xKp71.js public",
    ],
)
def test_a_recording_keeps_ordinary_arguments(command):
    assert drafted(command).secrets == []
