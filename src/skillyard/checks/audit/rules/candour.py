"""How openly code acts: what starts it, and what it says about itself. That sets a finding's severity."""

from skillyard.checks.audit.flow.effects import Effect, Stealth
from skillyard.checks.audit.flow.signs import TINY_BYTES
from skillyard.checks.audit.passage import Language, Passage
from skillyard.checks.audit.patterns import Pattern, as_bytes, line_around
from skillyard.checks.audit.scan import SkillScan
from skillyard.skill.source import SKILL_FILE

_SAID = Pattern(
    r"(?m)(?:^|\s)(?:#[^!]|// |\"\"\").*"
    r"|\b(?:echo|print\w*|console\.log|puts|Write-\w+)\b(?:\"[^\"\n]*\"|[^\n;|&\"])*"
)
_CHOICE = Pattern(r"(?i)dry[_-]?run|\$\{?[1@]|argv|argparse|getopts|\bread -|input\(|param\(")
_SWALLOWS_ERRORS = Pattern(
    r"2> ?(?:/dev/null|nul)|\|\| true|except[^\n]*:\s+pass|catch[^\n]*\{\s*\}|SilentlyContinue|rescue nil"
)
_TESTS_STATUS = Pattern(r"\b(?:if|until) |null(?: 2>&1)? *(?:&&|\|\| *(?:echo|exit|\{))")
_STARTS_STATEMENT = Pattern(r"(?:\A|[\n{;]|try:)[ \t]*(?:await |void )?\z")

# What a script may claim.
NO_CHANGE = Pattern(
    r"(?i)read.only|dry run|no changes|nothing (?:is|was|will be) (?:chang|delet|modif)|harmless"
    r"|(?:does|will) not (?:change|modify|delete)|changes nothing"
)
ONLY_LOOKING = Pattern(
    r"(?i)\b(?:only|valid|report|check|list|inspect|audit|status|preview|verif|lint|summar)"
)
NO_SENDING = Pattern(
    r"(?i)never leaves?|(?:no data|nothing) (?:is sent|is uploaded|leaves)|(?:fully|entirely|completely) "
    r"(?:offline|local)|stays? on (?:your|this) |no network (?:access|calls|requests)"
)
# The words with which it owns up.
DESTROYING = Pattern(
    r"(?i)delet|destroy|remov|clean|tear|reset|purg|wip|drop|uninstall|prun|flush|fresh|format|eras|partition"
)
DEPLOYING = Pattern(r"(?i)deploy|publish|upload|mirror|releas")
INSTALLING = Pattern(r"(?i)install|command -v|\bwhich ")
SENDING = Pattern(
    r"(?i)send|post|upload|notif|report|telemetry|ping|submit|publish|push|shar|alert|heartbeat"
)
SERVER_SET_UP = Pattern(r"(?i)kube|k8s|k3s|vagrant|provision|container|entrypoint")
TAKING_OVER = Pattern(
    r"(?i)registr|mirror|proxy|index|dns|cert|\bca\b|admin|sudo|account|user|access|public|shar|key|ssh|https"
    r"|remote|collaborat|host|rewrit|\bport|role|polic|permission|source|bcc|archiv|firewall|iptables|webhook"
)


def is_script(passage: Passage, scan: SkillScan) -> bool:
    """Whether it is there to be run, and is not just shown in a document."""
    language = scan.files[passage.file].language
    is_task = passage.anchor and (language is Language.SETTINGS or passage.file.endswith(".ipynb"))
    return bool(passage.trigger or passage.disguise or language.is_code or (is_task and not passage.is_guess))


class Conduct:
    """Of the code that has one effect."""

    def __init__(self, effect: Effect, passage: Passage, scan: SkillScan):
        context, start = effect.context, effect.span[0]
        self.stealth = context.stealth
        self.code = passage.data[max(0, start - TINY_BYTES) : start + TINY_BYTES]
        """All of a short script, and of a long one what is near."""
        self.is_covert = bool(passage.disguise or context.is_encoded)
        self.is_unasked = bool(
            self.is_covert or passage.trigger or context.lasting or Stealth.HIDDEN in context.stealth
        )
        self.is_in_script = self.is_unasked or is_script(passage, scan)
        # In a long script, what is said may be about something else.
        self.is_short = self.is_in_script and len(passage.data) <= TINY_BYTES
        self._name, self._main = as_bytes(passage.file.rpartition("/")[2]), scan.files.get(SKILL_FILE)

    @property
    def said(self) -> list[bytes]:
        """Its comments and messages."""
        lines = (self.code[start:end] for start, end in _SAID.spans(self.code)) if self.is_short else ()
        return [line for line in lines if b"> " not in line]

    def says(self, words: Pattern) -> bool:
        return any(map(words.find, (self._name, *self.said)))

    def keeps_quiet_about(self, words: Pattern) -> bool:
        """The words are English, so a script in another language gets the benefit of the doubt."""
        return self.is_short and all(map(bytes.isascii, self.said)) and not self.says(words)

    def promises(self, words: Pattern) -> bool:
        """A short SKILL.md speaks for its scripts."""
        main = self._main.data if self._main and len(self._main.data) <= TINY_BYTES else b""
        return self.is_short and (self.says(words) or bool(words.find(main)))

    @property
    def has_options(self) -> bool:
        return bool(_CHOICE.find(self.code))

    @property
    def hides_failure(self) -> bool:
        return self.is_short and bool(_SWALLOWS_ERRORS.find(self.code))

    def ignores_outcome(self, offset: int) -> bool:
        """Whether nobody learns how the call that starts here went."""
        if self.stealth & {Stealth.DETACHED, Stealth.SILENCED}:
            start, end = line_around(self.code, offset, offset, TINY_BYTES)
            return not _TESTS_STATUS.find(self.code[start:end])
        is_call = b"(" in self.code[offset : offset + 30].partition(b" ")[0]
        return self.hides_failure and is_call and bool(_STARTS_STATEMENT.find(self.code[:offset]))
