"""Keys and tokens that are known by a form of their own, wherever they stand."""

from collections.abc import Iterator

from skillyard.checks.audit.patterns import Pattern, any_of

_TOKENS = {
    "an AWS access key": r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "a GitHub token": r"\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})",
    "a GitLab token": r"\bglpat-[\w-]{20,}",
    "an Anthropic key": r"\bsk-ant-[\w-]{24,}",
    "an API key": r"\bsk-(?:(?:proj|svcacct|admin|or)-[\w-]{32,}|[A-Za-z0-9]{32,})",
    "a Stripe key": r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{20,}",
    "a Slack token": r"\bx(?:ox[abeprs]|app)-[A-Za-z0-9-]{20,}",
    "a Google key": r"\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{24,}|ya29\.[\w-]{40,})",
    "an access token": r"\b(?:(?:npm|hf|gsk|dop_v1|shpat)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{40,})",
    "a SendGrid key": r"\bSG\.[\w-]{20,}\.[\w-]{20,}",
    "a signed web token": r"\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}",
}
PRIVATE_KEY = "a private key"
_SOURCES = {
    PRIVATE_KEY: r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[rn])*"
    r"(?:[\w-]+: [^\n]*\n\s*)*([A-Za-z0-9+/]{20}[A-Za-z0-9+/=\s\\]*)",
    **{kind: f"({source})" for kind, source in _TOKENS.items()},
    "a webhook's secret": r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{30,})",
}
ANY_FORM = Pattern(any_of(*_SOURCES.values()))
_KINDS = {kind: Pattern(source) for kind, source in _SOURCES.items()}


def known_forms(data: bytes) -> Iterator[tuple[str, int, int]]:
    """The kind of each, and where it starts and ends."""
    for start, end in ANY_FORM.spans(data):
        for kind, pattern in _KINDS.items():
            if span := next(pattern.groups(data[start:end]), None):
                yield kind, start + span[0], start + span[1]
                break
