import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.workspace.briefing.mentions import IN_PROMPT, Places
from support.world import link, write


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("top").resolve() / "project"
    for name in ("api/pay.py", "web/app/[id]/page.tsx", "my docs/read me.md", "文档/a.md", "web/Readme.md"):
        write(root / name, "")
    link(root / "away", write(root.parent / "outside/x.py", "").parent)
    link(root / "short", root / "api")
    return root


def named(root, prompt, folder=""):
    paths = Places(str(root), str(root / folder)).in_prompt(prompt.replace("ROOT", str(root)))
    return [path for path, why in paths.items() if why == IN_PROMPT]


@pytest.mark.parametrize("folder", ["", "web"])
@pytest.mark.parametrize(
    "prompt",
    [
        "fix api/pay.py.",
        "fix ROOT/api/pay.py, please",
        "fix /api/pay.py",
        "see file://ROOT/api/pay.py",
        "what is in @api/pay.py?",
        "look at `api/pay.py`",
        "api/pay.py:12:5: error",
        "(api/pay.py#L10-L20)",
        "api/pay.py(12,5): error",
        "run api/pay.py::test_total",
        r"fix api\pay.py",
        "**api/pay.py**",
        "[the file](api/pay.py)",
        'File "api/pay.py", line 3',
        "schau in „api/pay.py“",
        "修改api/pay.py文件",
        "don't touch 'short/pay.py'",
    ],
)
def test_a_path_as_people_type_it(root, prompt, folder):
    assert "api/pay.py" in named(root, prompt, folder)


@pytest.mark.parametrize(
    ("prompt", "folder", "path"),
    [
        ("../api/pay.py", "web", "api/pay.py"),
        (r".\app\new.ts", "web", "web/app/new.ts"),
        ("add api/new/thing.py", "web", "api/new/thing.py"),
        ("add helper.py", "api", "api/helper.py"),
        ("Readme.md", "web", "web/Readme.md"),
        ("in @api", "", "api"),
        ("in `api`", "", "api"),
        ("in api/", "", "api"),
        ("app/[id]/page.tsx", "web", "web/app/[id]/page.tsx"),
        ('"my docs/read me.md"', "", "my docs/read me.md"),
        (r"my\ docs/read\ me.md", "", "my docs/read me.md"),
        ("看 文档/a.md。", "", "文档/a.md"),
    ],
)
def test_further_forms(root, prompt, folder, path):
    assert path in named(root, prompt, folder)


@pytest.mark.parametrize(
    "prompt",
    [
        "design an api for the web, e.g. in Node.js 22.1",
        "https://example.com/api/pay.py",
        r"\\host\api\pay.py",
        "../outside/x.py away/x.py ROOT-old/api/pay.py",
    ],
)
def test_words_addresses_and_places_outside_are_no_paths(root, prompt):
    assert named(root, prompt) == []


def test_a_path_at_either_end_of_a_long_paste_counts(root):
    assert named(root, f"api/pay.py {'pasted ' * 50_000} web/x.ts") == ["api/pay.py", "web/x.ts"]


def test_all_files_of_a_patch_and_none_that_its_text_names(root):
    patch = (
        "*** Begin Patch\r\n*** Update File: a.ts\r\n*** Move to: app/b c.ts\r\n+see ../my docs/\r\n"
        "*** Delete File: ../api/pay.py\r\n*** End Patch"
    )
    touched = Places(str(root), str(root / "web")).touched([], [patch])
    assert list(touched) == ["web/a.ts", "web/app/b c.ts", "api/pay.py"]


def test_the_paths_in_a_shell_command(root):
    command = "grep -n total api | sed s/a/b/ >web/out.txt && cat 'my docs/read me.md'"
    assert set(Places(str(root), str(root)).touched([], [command])) == {
        "api",
        "web/out.txt",
        "my docs/read me.md",
    }


@given(st.lists(st.sampled_from([*"/\\.~@`'\"([:#* \0\ud800文", "api", "ROOT", "file://"])).map("".join))
def test_any_text_gives_only_paths_inside(root, text):
    places = Places(str(root), str(root / "web"))
    for path in [*named(root, text, "web"), *places.touched([text], [text])]:
        assert not path.startswith("/")
        assert ".." not in path.split("/")
