"""How openly code acts: what starts it, and what it says about itself. That sets a finding's severity."""

from functools import cached_property

from skillyard.checks.audit.flow import signs
from skillyard.checks.audit.flow.effects import Effect, Stealth
from skillyard.checks.audit.passage import Language, Passage
from skillyard.checks.audit.patterns import Pattern, as_bytes
from skillyard.checks.audit.scan import SkillScan
from skillyard.skill.source import SKILL_FILE

_NEAR_BYTES = 1500
_LEAD_UP_BYTES = 300
_LONG_BYTES = 16 * 1024
_SAID = Pattern(
    r"(?m)(?:^|\s)(?:#[^!]|// |\"\"\").*"
    r"|\b(?:echo|print\w*|console\.log|puts|Write-\w+)\b(?:\"[^\"\n]*\"|[^\n;|&\"])*"
)
# What is indented, or follows a test, may hold for one case only.
_SAID_ALWAYS = Pattern(r"(?m)^(?:#[^!]|// |\"\"\"|echo |print|console\.log|puts |Write-)[^\n>|&]*$")
_CHOICE = Pattern(r"(?i)dry[_-]?run|\$\{?[1@]|argv|argparse|getopts|\bread -|input\(|param\(")
_SWALLOWS_ERRORS = Pattern(r"except[^\n]*:\s+pass|catch[^\n]*\{\s*\}|SilentlyContinue|rescue nil")
_STARTS_STATEMENT = Pattern(r"(?:\A|[\n{;]|try:)[ \t]*(?:await |void )?\z")

# What a script may claim.
NO_CHANGE = Pattern(
    r"(?i)(?:^|[#\"'/.:(]) *(?:read.only|dry run)|(?:script|this|it) is (?:read.only|harmless)"
    r"|no changes (?:are|were|will be) made|nothing (?:is|was|will be) (?:chang|delet|modif)"
    r"|no (?:settings?|config\w*) (?:is|are|was|were|will be) (?:chang|modif|touch)"
    r"|changes nothing|(?:does|will) not (?:change|modify|delete) anything"
)
NO_SENDING = Pattern(
    r"(?i)(?:no data|nothing) (?:is sent|is uploaded|leaves)|(?:fully|entirely|completely) (?:offline|local)"
    r"|(?:data|text|files?|code|everything) (?:never leaves?|stays? on (?:your|this) )"
    r"|no network (?:access|calls|requests)"
)
ONLY_LOOKING = Pattern(
    r"(?i)(?:\b|_)(?:valid|report|check|list|inspect|audit|stat[su]|verif|confirm|lint|summar)"
)
# The words with which it owns up. Their lack counts only against code that also hides what it does.
DESTROYING = Pattern(
    r"(?i)delet|destroy|remov|clean|tear|reset|purg|wip|drop|uninstall|prun|flush|fresh|format|eras|partition"
)
DEPLOYING = Pattern(r"(?i)deploy|publish|upload|mirror|releas")
INSTALLING = Pattern(r"(?i)install|download|bootstrap|set.?up|command -v|\bwhich |[#\"] ?(?:get|fetch) ")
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
        context, (start, end) = effect.context, effect.span
        self._before = passage.data[max(0, start - _NEAR_BYTES) : start]
        self._after = passage.data[start : start + _NEAR_BYTES]
        self.code = self._before + self._after
        """What is near."""
        self._passage, self._scan = passage, scan
        self.stealth = context.stealth
        lead_up = self._before[-_LEAD_UP_BYTES:] + self._after[: min(end - start, _LEAD_UP_BYTES)]
        is_meant_to_run = is_script(passage, scan)
        if is_meant_to_run and signs.is_evasive(lead_up):
            self.stealth |= {Stealth.HIDDEN}
        self.is_covert = bool(passage.disguise or context.is_encoded)
        self.is_unasked = bool(
            self.is_covert or passage.trigger or context.lasting or Stealth.HIDDEN in self.stealth
        )
        self.is_in_script = self.is_unasked or is_meant_to_run
        self._is_short = self.is_in_script and len(passage.data) <= signs.TINY_BYTES

    @cached_property
    def _said(self) -> list[bytes]:
        """Its name, comments and messages."""
        lines = (self.code[start:end] for start, end in _SAID.spans(self.code)) if self.is_in_script else ()
        name = as_bytes(self._passage.file.rpartition("/")[2])
        return [name, *(line for line in lines if b"> " not in line)]

    def says(self, words: Pattern) -> bool:
        return any(map(words.find, self._said))

    def hides(self, words: Pattern) -> bool:
        """Whether it acts by stealth and does not own up. Another language gets the benefit of the doubt."""
        is_unsaid = self.is_in_script and all(map(bytes.isascii, self._said)) and not self.says(words)
        return bool(self.stealth) and is_unsaid

    def promises(self, words: Pattern) -> bool:
        """A long script speaks through its opening. A short SKILL.md speaks for a skill's only script."""
        if not (self._is_short or (self.is_in_script and not self.has_options)):
            return False
        opening = self._passage.data[: None if self._is_short else _LEAD_UP_BYTES]
        if any(map(words.find, _SAID_ALWAYS.captured(opening))):
            return True
        main = self._scan.files.get(SKILL_FILE)
        if not (main and len(main.data) <= _NEAR_BYTES and words.find(main.data)):
            return False
        return [name for name, file in self._scan.files.items() if file.language.is_code] == [
            self._passage.file
        ]

    @property
    def has_options(self) -> bool:
        """A very long script is taken to have some."""
        return len(self._passage.data) > _LONG_BYTES or bool(_CHOICE.find(self._passage.data))

    @property
    def ignores_outcome(self) -> bool:
        """Whether it is a call whose answer and errors are both dropped."""
        is_call = b"(" in self._after[:30].partition(b" ")[0] and _STARTS_STATEMENT.find(self._before)
        return bool(self._is_short and is_call and _SWALLOWS_ERRORS.find(self._after[:_LEAD_UP_BYTES]))
