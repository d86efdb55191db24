from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillyard.errors import UnusableInput
from skillyard.sources.source import Source, parse
from support.remotes import Repo

ROOT = Path("/nowhere/team/code/project").absolute()
HUB = "https://github.com/o/r"
COMMIT = "0123456789abcdef0123456789abcdef01234567"

MEANINGS = {
    "o/r": Source("git", HUB),
    " o/r.git\n": Source("git", HUB),
    "o/r/skills/a/": Source("git", HUB, None, "skills/a"),
    "o/r@a": Source("git", HUB, skill="a"),
    "o/r#v1": Source("git", HUB, "v1"),
    "o/r#v1@a": Source("git", HUB, "v1", skill="a"),
    "o/r#tool@1.2.0": Source("git", HUB, "tool@1.2.0"),
    "o/r#v1@3d-print": Source("git", HUB, "v1", skill="3d-print"),
    f"github:o/r/x#{COMMIT}": Source("git", HUB, COMMIT, "x"),
    "github.com/o/r": Source("git", HUB),
    "http://github.com/o/r/": Source("git", HUB),
    "HTTPS://WWW.GitHub.com:443/o/r.git?tab=readme-ov-file": Source("git", HUB),
    f"{HUB}#readme": Source("git", HUB),
    f"{HUB}?tab=readme-ov-file#install": Source("git", HUB),
    f"{HUB}/tree/main": Source("git", HUB, "main"),
    f"{HUB}/tree/main/skills/a%20b": Source("git", HUB, "main", "skills/a b"),
    f"{HUB}/tree/main/skills/a.skill": Source("git", HUB, "main", "skills/a.skill"),
    f"{HUB}/tree/main/src/tag/a": Source("git", HUB, "main", "src/tag/a"),
    f"{HUB}/blob/main/skills/a/SKILL.md?plain=1#L3-L9": Source("git", HUB, "main", "skills/a"),
    f"{HUB}/blob/main/skills/a/SKILL.md#usage": Source("git", HUB, "main", "skills/a"),
    f"{HUB}/commit/{COMMIT}": Source("git", HUB, COMMIT),
    f"{HUB}/releases/tag/v2": Source("git", HUB, "v2"),
    f"{HUB}/archive/refs/tags/v1.zip": Source("archive", f"{HUB}/archive/refs/tags/v1.zip"),
    f"{HUB}/releases/download/v1/a.skill": Source("archive", f"{HUB}/releases/download/v1/a.skill"),
    f"{HUB}/blob/main/dist/a.skill": Source("archive", f"{HUB}/raw/main/dist/a.skill"),
    "https://raw.githubusercontent.com/o/r/refs/heads/main/a/SKILL.md": Source("git", HUB, "main", "a"),
    "https://raw.githubusercontent.com/o/r/main/a.zip": Source(
        "archive", "https://raw.githubusercontent.com/o/r/main/a.zip"
    ),
    "gitlab:g/sub/r": Source("git", "https://gitlab.com/g/sub/r.git"),
    "https://gitlab.com/g/sub/r/-/tree/dev/a?ref_type=heads": Source(
        "git", "https://gitlab.com/g/sub/r.git", "dev", "a"
    ),
    "https://git.example/g/r/-/blob/dev/a/SKILL.md": Source("git", "https://git.example/g/r", "dev", "a"),
    "https://git.example/o/r/tree/dev/a": Source("git", "https://git.example/o/r", "dev", "a"),
    "https://codeberg.org/o/r/src/branch/dev/a": Source("git", "https://codeberg.org/o/r", "dev", "a"),
    "https://bitbucket.org/o/r/src/dev/a/": Source("git", "https://bitbucket.org/o/r", "dev", "a"),
    "https://az.example/o/p/_git/r?path=/a&version=GBdev": Source(
        "git", "https://az.example/o/p/_git/r", "dev", "a"
    ),
    "git@Host.example:o/r.git#v1:a": Source("git", "git@host.example:o/r.git", "v1", "a"),
    "git+ssh://git@host.example:2222/r": Source("git", "ssh://git@host.example:2222/r"),
    "https://skills.sh/o/r/a": Source("git", HUB, skill="a"),
    "https://www.skills.sh/site/docs.example/a": Source("index", "https://docs.example", skill="a"),
    "https://skillsmp.com/creators/o/r/skills-a": Source("git", HUB, skill="skills-a"),
    "clawhub:@ann/a#1.2.0": Source("clawhub", "https://clawhub.ai/ann/a", "1.2.0"),
    "https://clawhub.ai/ann/skills/a": Source("clawhub", "https://clawhub.ai/ann/a"),
    "https://docs.example/": Source("index", "https://docs.example"),
    "github.com/o/r.skill": Source("git", f"{HUB}.skill"),
    "index+https://docs.example/a/b/tree/c": Source("index", "https://docs.example/a/b/tree/c"),
    "https://docs.example/a.tar.gz?v=2": Source("archive", "https://docs.example/a.tar.gz?v=2"),
    ".": Source("folder", "."),
    "./odd /": Source("folder", "./odd "),
    "./skills/": Source("folder", "./skills"),
    "./skills/a/SKILL.md": Source("folder", "./skills/a"),
    "../other#v1": Source("git", "../other", "v1"),
    "../../a.zip": Source("archive", "../../a.zip"),
    "../../../far": Source("folder", (ROOT.parents[2] / "far").as_posix()),
    (ROOT / "a b").as_uri(): Source("folder", "./a b"),
}


@pytest.mark.parametrize("spelling", MEANINGS)
def test_a_spelling_has_one_meaning_that_survives_being_written(spelling):
    source = parse(spelling, ROOT, ROOT)
    assert source == MEANINGS[spelling]
    assert parse(str(source), ROOT, ROOT) == source


def test_paths_are_typed_from_the_working_folder_and_recorded_from_the_root():
    assert str(parse("../vendor", ROOT / "app", ROOT)) == "./vendor"


def test_the_disk_settles_what_a_path_is_and_the_spelling_keeps_it(root):
    for name in ("o/r", "a.skill", "c#"):
        (root / name).mkdir(parents=True)
    Repo(root / "bare")
    found = {name: parse(name, root, root) for name in ("o/r", "a.skill", "bare", "c#", "github:o/r")}
    assert [str(source) for source in found.values()] == [
        "./o/r",
        "folder+./a.skill",
        "git+./bare",
        "./c##",
        "github:o/r",
    ]
    assert all(parse(str(source), ROOT, ROOT) == source for source in found.values())


@pytest.mark.parametrize(
    ("spelling", "cause"),
    [
        ("--upload-pack=x", "option"),
        ("o/r#--upload-pack=x", "option"),
        (f"{HUB}/tree/--help/a", "option"),
        ("ssh://-oProxyCommand=x/r", "option"),
        ("ssh://-x@host.example/r", "option"),
        ("host.example:-x", "not a source"),
        ("ext::sh -c x", "not a source"),
        ("ext::https://host.example/r", "not a source"),
        ("ftp://host.example/a.zip", "not over 'ftp'"),
        ("o/r#a:../b", "not a folder inside"),
        ("o/r/../../x", "not a folder inside"),
        ("https://host.example/ok/%2e%2e/other.git", "`..`"),
        ("https://github.com/o", "owner and its name"),
        ("https://host.example/a.zip#v1", "no branches"),
        ("o/r#a b", "no such name"),
        ("o/r\x1b[2J", "control character"),
        ("o/r/a%00", "control character"),
        ("file:///a%00", "control character"),
        ("", "empty"),
    ],
)
def test_what_is_not_a_source_is_refused_with_the_cause(spelling, cause):
    with pytest.raises(UnusableInput, match=cause):
        parse(spelling, ROOT, ROOT)


@pytest.mark.parametrize(
    "spelling",
    [
        "https://ann:s3cret@host.example/r.git",
        "https://s3cret@github.com/o/r/tree/main/a",
        "https://ann:p@s3cret@host.example/r.git#v1",
        "ssh://ann:s3cret@host.example/r",
        "https://host.example/a.zip?v=1&sig=s3cret",
        "https://host.example/a.zip?s3cret",
        "https://host.example/a.zip?access=x/y@s3cret",
        "https://host.example?key=a@s3cret",
        "https://raw.githubusercontent.com/o/r/main/SKILL.md?token=s3cret",
        "https://ann:s3cret/x@host.example/r.git",
        "https://ann:12/s3cret@host.example/r.git",
        "https://ann:12#s3cret@host.example/r.git",
        "ann:s3cret@host.example:r.git",
        "ftp://ann:s3cret@host.example/r",
        "file://ann:s3cret@host.example/r",
        "folder+https://ann:s3cret@host.example/r",
        "o/r/a?token=s3cret",
    ],
)
def test_credentials_are_in_no_spelling_and_no_error(spelling):
    try:
        source = parse(spelling, ROOT, ROOT)
        shown = f"{source} {source!r} {source.title}"
    except UnusableInput as error:
        shown = str(error)
    assert "s3cret" not in shown


PIECES = [*"/:@#%.+?- \\ab1é", "..", "://", "https://", "ssh://", "git+", "github.com/", "o/r", "./", ".git"]
PIECES += [".zip", "/tree/", "github:", "clawhub:", "%2F", "%40", "v1", "SKILL.md", "h.example/", "archive+"]
scraps = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)


@settings(max_examples=300)
@given(st.sampled_from(["", "./", "o/r", "https://h.example/", f"{HUB}/", "git@h.example:"]), scraps)
def test_any_text_is_refused_or_parses_back(start, rest):
    try:
        source = parse(start + rest, ROOT, ROOT)
    except UnusableInput:
        return
    assert astuple(parse(str(source), ROOT, ROOT))[:5] == astuple(source)[:5]


@settings(max_examples=200)
@given(st.sampled_from([HUB, "git@h.example:r", "../r"]), scraps, scraps, scraps)
def test_any_ref_folder_and_skill_parse_back(location, ref, subfolder, skill):
    source = Source("git", location, skill=skill or None)
    for choice in ({"ref": ref}, {"subfolder": subfolder}):
        with suppress(UnusableInput):
            source = replace(source, **choice)
    assert parse(str(source), ROOT, ROOT) == source
