import os
import subprocess

import pytest

from skillyard import Refusal, Runtime, Status
from support.world import write, write_skill


def run(folder, script, name="job.sh", arguments=(), **options):
    write_skill(folder / "helper")
    write(folder / "helper" / name, script)
    runtime = Runtime(folder, cwd=folder, **{"approve": lambda request: True, **options})
    return runtime.call("RunSkillScript", {"skill": "helper", "path": name, "args": arguments})


def test_a_script_runs_in_the_working_folder_and_reports_its_failure(tmp_path):
    result = run(tmp_path, "pwd -P; cat; printf 'bad \\377' >&2; exit 3")
    assert (result.status, result.text) == (Status.ERROR, f"{tmp_path}\nbad \ufffd\nExit status 3.")


def test_nothing_runs_without_approval(tmp_path):
    assert run(tmp_path, "touch ran", approve=None).status is Status.DENIED
    with pytest.raises(Refusal):
        Runtime(tmp_path, cwd=tmp_path).run_script("helper", "job.sh")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("ending", "limit", "status"), [("wait", 1, Status.ERROR), ("exit", 30, Status.OK)])
def test_a_script_ends_with_all_that_it_started(tmp_path, ending, limit, status):
    result = run(tmp_path, f"sleep 60 & echo $!; {ending}", script_timeout=limit)
    assert (result.status, "time limit" in result.text) == (status, status is Status.ERROR)
    state = subprocess.run(["ps", "-o", "stat=", "-p", result.text.split()[0]], capture_output=True).stdout
    assert state.strip()[:1] in (b"", b"Z")


def test_output_is_capped(tmp_path):
    result = run(tmp_path, "yes | head -c 3000000")
    assert len(result.text) < 31_000
    assert result.text.endswith("is left out.]")


def test_scripts_get_no_providers_key_under_any_name(tmp_path):
    keys = {"OPENAI_API_KEY": "secret-of-one", "ANTHROPIC_AUTH_TOKEN": "secret-of-two"}
    env = {**keys, "COPY": "Bearer secret-of-one", "OWN_SETTING": "kept", "PATH": os.environ["PATH"]}
    text = run(tmp_path, "env", env=env).text
    assert ("secret-of" in text, "OWN_SETTING=kept" in text) == (False, True)


def test_what_cannot_be_run_is_an_error(tmp_path):
    assert "nor executable" in run(tmp_path, "text", "notes.txt").text
    assert "node is not installed" in run(tmp_path, "", "job.js", env={"PATH": str(tmp_path)}).text
    assert run(tmp_path, "", arguments=["a\0b"]).status is Status.ERROR
