import os
import re
from datetime import timedelta
from pathlib import Path

import pytest

from skillyard.web.access import Identity
from skillyard.web.team.tokens import Tokens
from support.cli import run
from support.teams import git
from support.world import write

VERSION_1 = Path(__file__).with_name("fixtures") / "tokens-1.json"
ITS_TOKEN = "skillyard_" + "0" * 64


def test_a_token_is_printed_alone_and_stored_hashed_in_private(world, project):
    made = run(project, "token", "create", "Writer", "--write")
    assert re.fullmatch(r"skillyard_[0-9a-f]{64}\n", made.out)
    token, tokens = made.out.strip(), Tokens(project)
    assert tokens.identify(token) == Identity("Writer", may_write=True)
    assert tokens.identify(run(project, "token", "create", "Reader").out.strip()) == Identity("Reader", False)
    assert not any(token[10:].encode() in one.read_bytes() for one in world.home.rglob("*") if one.is_file())
    assert tokens.identify(tokens.holders()[0].sha256) is None
    assert os.name == "nt" or tokens.file.stat().st_mode & 0o077 == 0
    assert git(project, "status", "--porcelain", "--ignored") == ""


def test_listing_and_revoking(project):
    token = run(project, "token", "create", "Writer", "--write", "--email", "w@example.com").out.strip()
    assert run(project, "token", "create", "writer").status == 1
    assert run(project, "token", "create", "Other", "--dry-run").out == ""
    assert run(project, "token", "revoke", "Writer", "--dry-run").status == 0
    [row] = run(project, "token", "list", "--format=json").json["tokens"]
    assert (row["name"], row["access"], row["email"]) == ("Writer", "write", "w@example.com")
    assert run(project, "token", "revoke", "writer").status == 0
    run(project, "undo", "--yes")
    assert Tokens(project).identify(token) is None
    assert run(project, "token", "revoke", "Writer").status == 2


@pytest.mark.parametrize("name", ["", "...", "a\nb", "a <b@example.com>", "\x1b[31ma", " a", "a" * 65])
def test_a_name_that_cannot_be_an_author_is_refused(project, name):
    outcome = run(project, "token", "create", name)
    assert (outcome.status, outcome.out) == (2, "")


def test_a_file_of_version_1_opens(project):
    tokens = Tokens(project)
    write(tokens.file, VERSION_1.read_bytes())
    assert tokens.identify(ITS_TOKEN) == Identity("Writer", may_write=True)


@pytest.mark.parametrize(
    ("old", "new", "cause"), [(b'"format": 1', b'"format": 2', "newer"), (b"]", b"", "damaged")]
)
def test_a_file_that_cannot_be_read_lets_no_one_in_and_is_kept(project, old, new, cause):
    tokens, content = Tokens(project), VERSION_1.read_bytes().replace(old, new)
    write(tokens.file, content)
    assert tokens.identify(ITS_TOKEN) is None
    assert cause in run(project, "token", "create", "Other").err
    assert tokens.file.read_bytes() == content


def test_tokens_need_a_checkout_and_never_lie_in_it(world, project):
    assert "git checkout" in run(world.top, "token", "create", "Writer").err
    inside = {"XDG_STATE_HOME": str(project / "state"), "LOCALAPPDATA": str(project / "state")}
    assert "inside the checkout" in run(project, "token", "create", "Writer", env=inside).err


@pytest.mark.parametrize(("given", "hours"), [([], 90 * 24), (["--expires=7"], 168), (["--expires=12h"], 12)])
def test_a_new_token_expires(project, given, hours):
    run(project, "token", "create", "Writer", *given)
    [holder] = Tokens(project).holders()
    assert holder.expires - holder.created == timedelta(hours=hours)


def test_an_expired_token_lets_no_one_in_and_gives_up_its_name(project):
    tokens = Tokens(project)
    old = tokens.create("Writer", may_write=True, life=timedelta())
    assert tokens.identify(old) is None
    new = run(project, "token", "create", "Writer", "--expires", "never", "--format=json").json
    assert (new["expires"], tokens.identify(new["token"]).name, len(tokens.holders())) == (None, "Writer", 1)


@pytest.mark.parametrize("when", ["0", "-3", "soon", "2020-01-01", "9999-12-31", "9" * 12])
def test_a_time_that_is_not_to_come_is_refused(project, when):
    assert run(project, "token", "create", "Writer", f"--expires={when}").status == 2
    assert Tokens(project).holders() == []
