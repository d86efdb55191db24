import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillyard.agents.demonstration import Act
from skillyard.authoring.recording.drafting import draft
from skillyard.authoring.recording.steps import procedure
from skillyard.changes.content import File, Folder
from skillyard.checks.lint.unsaved import lint_draft
from skillyard.errors import UnusableInput


def drafted(*acts, request="Do it", env=None):
    acts = [Act("run", act, "/code/app") if isinstance(act, str) else act for act in acts]
    return draft("demo", acts, root=Path("/code/app"), home=Path("/users/me"), env=env or {}, request=request)


@pytest.mark.parametrize(
    "command",
    [
        "ls -la",
        "cd src && rg foo | head",
        "git log -3 2>&1",
        "cat a 2>/dev/null\npwd",
        "git branch",
        "node --version",
    ],
)
def test_looking_around_is_dropped(command):
    assert procedure([Act("run", command)]) == []


@pytest.mark.parametrize(
    "command",
    [
        *(
            "ls > list",
            "sed -E -i s/a/b/ x",
            "find . -name x -delete",
            "git branch new",
            "cd a && make",
            "ls\nmake",
        ),
        *("cat <<E >x\nE", "echo $(make)", "env A=1 make", "./test", "ls # why\nmake", "echo a#b; make"),
    ],
)
def test_work_is_kept(command):
    assert len(procedure([Act("run", command)])) == 1


def test_a_file_written_again_counts_once_unless_it_was_used():
    first, second, use = Act("write", "1", "a"), Act("write", "2", "a"), Act("run", "make")
    assert procedure([first, second, use, use]) == [second, use]
    assert procedure([first, use, second]) == [first, use, second]


def test_paths_and_repeated_values_become_inputs():
    found = drafted(
        "python scripts/clean.py /code/app/data/q3.csv --region eu-west",
        "npm run build -- --region=eu-west",
        "npm run build -- --out /users/me/reports",
        request="Clean data/q3.csv and build",
    )
    assert found.inputs == {"csv_file": "data/q3.csv", "region": "eu-west", "out": "~/reports"}
    assert "python scripts/clean.py {{csv_file}} --region {{region}}" in found.files["SKILL.md"]


@pytest.mark.parametrize(
    "command",
    [
        *(
            "export DB_PASSWORD=tulip",
            "PGPASSWORD='tulip' psql",
            "deploy --api-key tulip",
            "mysql -u me -ptulip",
        ),
        *(
            "curl -u me:tulip host",
            "curl -H 'Authorization: Bearer tulip' host",
            "psql postgres://me:tulip@db/x?for=a@b",
        ),
        *(
            "echo tulip | docker login --password-stdin",
            "curl 'host/?access_token=tulip&a=1'",
            "sshpass -p tulip ssh",
        ),
        *("""curl -d '{"password": "tulip"}' host""", "aws configure set aws_secret_access_key tulip"),
        *("curl -H 'X-Api-Key: tulip' host", "export STRIPE_KEY=tulip", "openssl rsa -passin pass:tulip"),
        *("gh secret set API --body tulip", "kubectl create secret generic s --from-literal=db=tulip"),
        *(r'curl -d "{\"password\": \"tulip\"}" host', "helm install --set db.password=tulip,user=me"),
        *("keytool -storepass tulip", "zip -P tulip a.zip b", "vault login tulip", "htpasswd -bc f me tulip"),
        *("redis-server --requirepass tulip", """mysql -e "CREATE USER a IDENTIFIED BY 'tulip'" """),
    ],
)
def test_a_secret_goes_from_everywhere_even_if_its_step_failed(command):
    found = drafted(
        Act("run", command, worked=False),
        Act("run", "login-as me tulip", purpose="Use tulip"),
        Act("write", "word = tulip", "/code/app/tulip.txt"),
        request="Log in with tulip",
    )
    assert "tulip" not in json.dumps(vars(found))
    assert len(found.secrets) == 1


@pytest.mark.parametrize(
    "act",
    [
        *("PASSWORD=a,b)tulip make", r'PASSWORD="a\"tulip" make', r"PASSWORD=a\ tulip make"),
        *("psql postgres://me:a/tulip@db/x", "git clone https://0123456789abtulip@host/a"),
        Act("write", "db:\n  password: |\n    first\n    tulip\n  port: 1", "config.yml"),
        Act("write", "<password>tulip</password>", "settings.xml"),
        Act("write", "export DSN=tulip", ".envrc"),
        *("make >log; echo DSN=tulip | tee -a .env", 'cat >.env <<E\nDSN="tulip"\nE'),
    ],
)
def test_no_part_of_a_secret_stays(act):
    assert "tulip" not in json.dumps(vars(drafted(act)))


def test_a_shell_fills_in_the_variable_whatever_the_quotes():
    command = """printf '%s|' 'X-Api-Key: tulip' 'tulip' "it's tulip" 'a tulip b' >/dev/stderr"""
    step = drafted(command).files["SKILL.md"].split("```")[1].removeprefix("sh")
    done = subprocess.run(
        ["sh", "-c", step], env={"X_API_KEY": "rose"}, capture_output=True, encoding="utf-8"
    )
    assert done.stderr == "X-Api-Key: rose|rose|it's rose|a rose b|"


def test_secrets_in_prose_files_and_the_environment():
    found = drafted(
        Act("write", "DSN=first-value\n# second-value\n", "/code/app/.env"),
        "echo 'DSN=third-value' >> .env.local",
        "deploy fourth-value",
        Act("write", "DSN=6th-value\n", "/code/app/prod.env"),
        "connect 6th-value",
        request="The password is fifth-value.",
        env={"DEPLOY_TOKEN": "fourth-value"},
    )
    assert "-value" not in json.dumps(found.files)
    assert "deploy ${DEPLOY_TOKEN}" in found.files["SKILL.md"]


@pytest.mark.parametrize(
    "command",
    [
        "TOKEN=$OTHER make",
        "gen --max-tokens 100",
        "ssh --private-key ~/id host",
        "git commit --author=me",
        "mkdir -p a",
        "curl http://localhost:4873/@scope/name",
        "git commit -m 'auth: fix the login'",
        "python -c 'f(token=token)'",
    ],
)
def test_what_is_no_secret_stays(command):
    assert drafted(command).secrets == []


def test_nothing_to_record():
    with pytest.raises(UnusableInput, match="nothing to record"):
        drafted("ls", Act("run", "make", worked=False))


_PIECES = st.sampled_from(
    [*"`'\"\\\n\r\t :#<>!$1[](){}\x00\u2028é", "---", "```", "make", "a/b.txt", "[a](b.md)"]
)
_TEXTS = st.lists(_PIECES, max_size=12).map("".join)


@settings(max_examples=25)
@given(_TEXTS, _TEXTS, _TEXTS)
def test_any_text_gives_a_draft_that_passes_lint(request_text, text, path):
    found = drafted(
        Act("run", f"make {text}", purpose=text), Act("write", text, f"x{path}"), request=request_text
    )
    files = Folder({name: File(content.encode()) for name, content in found.files.items()})
    assert lint_draft("demo", files, None) == []
