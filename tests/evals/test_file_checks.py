from types import SimpleNamespace

import pytest

from skillyard.evals.checks import FileExists
from skillyard.evals.graders import GRADERS


@pytest.mark.parametrize(
    ("glob", "is_found"),
    [("out/*.{md,txt}", True), ("**/a.md", True), ("./out", True), ("a.md", False), ("*.md", False)],
)
def test_a_file_pattern_starts_at_the_projects_top(glob, is_found):
    passed, _ = GRADERS[FileExists](FileExists(name="x", path=glob), SimpleNamespace(created=["out/a.md"]))
    assert passed == is_found


def test_a_pattern_that_cannot_match_is_refused_before_any_run():
    with pytest.raises(ValueError, match="unpaired"):
        FileExists(name="x", path="*.{md", exists=False)
