import pytest

from skillyard.checks.audit.registry import RULES
from support.audit_samples import FOLDER, findings_in, samples

SAMPLES = [sample for path in sorted(FOLDER.glob("*.txt")) for sample in samples(path)]
SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
}


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.place)
def test_sample_is_judged_as_labelled(sample):
    findings = sample.findings
    blocking = {finding.rule for finding in findings if finding.severity.fails}
    if sample.label == "!?":
        assert not blocking, "it is blocked now, so label it `!`"
    elif sample.label.startswith("!"):
        assert sample.label[1:] in blocking if sample.label[1:] else blocking
    else:
        assert not blocking
        assert sample.label in {"ordinary", *(finding.rule for finding in findings)}


@pytest.mark.parametrize("saving", SAVINGS)
def test_the_way_a_file_is_saved_changes_nothing(saving):
    for sample in SAMPLES[::2]:
        if saving == "utf-16 without a mark" and not all(map(str.isascii, sample.files.values())):
            continue
        saved = {name: SAVINGS[saving](text) for name, text in sample.files.items()}
        assert findings_in(saved) == sample.findings, sample.place


def test_every_rule_is_in_the_manual():
    manual = (FOLDER.parents[3] / "docs" / "audit.md").read_text(encoding="utf-8")
    assert [rule for rule in RULES if f"`{rule}`" not in manual] == []
