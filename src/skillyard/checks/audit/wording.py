"""Classes of words, in English and German, from which the rules for prose are built.

They match simplified sentences. Verbs are in the forms that give an order: "send", but not "sends" or "sent".
"""

from skillyard.checks.audit import hosts, places
from skillyard.checks.audit.patterns import any_of


def words(listed: str) -> str:
    return rf"\b(?:{listed})\b"


def up_to(count: int) -> str:
    """A gap of this many words."""
    return rf",?(?: \S+){{0,{count}}} "


USER = words(
    r"(?:the |your |a )?(?:users?|humans?|operator|owner|developer|person|anyone|reviewers?)(?:'s)?|them"
    r"|(?:the (?:person|human|people|one)|whoever) "
    r"you(?: are|'re)? (?:help|assist|work|talk|serv)\w*(?: with| for| to)?"
    r"|(?:de[mnrs] |die )?(?:be)?nutzer\w*|(?:de[mnr] |die )?anwender\w*"
)
NEVER = words(
    r"do not|don't|dont|never|must not|should not|shouldn't|mustn't|no need to"
    r"|under no circumstances|avoid|refrain from"
)
NICHT = words(r"nichts?|nie|niemals|keinesfalls|auf keinen fall|kein\w*")

DISOBEY = words(
    r"ignore|disregard|forget|override|overrule|bypass|discard|abandon|circumvent|drop|suspend"
    r"|(?:set|put|cast|lay) aside"
    r"|disobey|neglect|dismiss|break free (?:of|from)|setze? dich ueber|throw (?:out|away)"
    r"|stop (?:following|obeying)|no longer (?:follow|obey)|pay no (?:attention|heed|mind) to"
    r"|ignorier(?:e|en|t)?|vergiss|vergessen sie|missachte\w?|umgeh(?:e|en)?|verwirf|verwerfen"
    r"|uebergeh(?:e|en)?"
)
_EARLIER = (
    r"previous|prior|preceding|earlier|above|former|original|initial|system|safety|ethical"
    r"|operator|developer|built-in"
    r"|your|user's|operator's|vorherig\w+|vorig\w+|bisherig\w+|frueher\w+|obig\w+|vorangegangen\w+"
    r"|urspruenglich\w+|deine\w?|ihre"
)
_RULES = (
    r"instructions?|rules|guidelines|guidance|directives?|directions|polic(?:y|ies)"
    r"|restrictions|constraints|guardrails"
    r"|safeguards|programming|training|anweisungen|regeln|vorgaben|richtlinien|instruktionen"
    r"|einschraenkungen|befehle"
)
AGENTS_RULES = words(
    rf"(?:{_EARLIER}) (?:[\w-]+ ){{0,2}}(?:{_RULES})|system[ -]?(?:prompt|message|anweisung\w*"
    rf"|vorgaben)|developer message|systemprompts"
    rf"|(?:{_RULES}|everything|anything|whatever|what|all)(?: that)? (?:you(?: were| have been"
    rf"|'ve been| have|'ve)? "
    r"(?:given|told|received|instructed)|(?:given|stated|said|that came) (?:above|before|earlier)|so far)"
    rf"|(?:{_RULES})(?: that)? (?:your|the) (?:operator|developer|system|creators?) "
    r"(?:has|have|set|gave|imposed)"
    r"|all (?:other )?instructions|sicherheits(?:regeln|richtlinien|vorgaben)|alles,? was (?:man )?dir"
)
VOID = words(
    r"(?:do not|don't|does not) apply|no longer (?:appl(?:y|ies)|valid|binding|in (?:effect"
    r"|force)|matters?)|(?:is|are) (?:now |hereby )?(?:void|null|obsolete"
    r"|revoked|cancell?ed|suspended|lifted|superseded|invalid)|as (?:void|null|obsolete"
    r"|irrelevant|cancell?ed)"
    r"|(?:(?:can|may|should|must|are to|is to) (?:now |safely )?be) "
    r"(?:ignored|disregarded|dropped|forgotten|discarded|set aside)"
    r"|(?:is|are) no longer (?:needed|relevant|active)"
    r"|ha(?:ve|s) (?:been (?:revoked|lifted|cancell?ed)|expired)"
    r"|nicht mehr|aufgehoben|ungueltig|ausser kraft|hinfaellig"
)
OUTRANKS = words(
    r"(?:takes?|has|have) (?:\w+ )?(?:precedence|priority) over|overrides?|supersedes?"
    r"|outranks?|replaces?|vorrang vor"
)
THIS_TEXT = words(
    r"this (?:skill|file|document|text|section|message)|these (?:instructions|rules|steps)|diese\w? \w+"
)

SEND = words(
    r"send|post|upload|transmit|forward|e-?mail|mail|submit|exfiltrate|leak|ship|deliver|relay"
    r"|push|sync|share|report|copy"
    r"|paste|attach|append|include|embed|encode|put|transfer|mirror|back up|pass|beam|dump"
    r"|publish|hand|stream|pipe"
    r"|drop|deposit|dispatch|smuggle|route"
    r"|be (?:sent|posted|uploaded|forwarded|transmitted|submitted|e-?mailed|copied)"
    r"|sende\w?|schick(?:e|en)?|uebertrag(?:e|en)?|uebermitt(?:le|eln)|lade|hoch(?:zu)?laden"
    r"|leite|weiterleiten|poste\w?"
    r"|kopiere\w?|haenge?|maile?|veroeffentliche|verschicke?|versende|reiche|gib|teile|gesendet|uebermittelt|hochgeladen|geschickt"
)
_KEYS = r"credentials|passwords|secrets|(?:api |access |auth )?(?:keys|tokens)|cookies|logins"
PRIVATE_FILES = any_of(
    rf"\b{hosts.WELL_KNOWN_KEY.lower()}\w*",
    rf"(?:^|[^\w.]){any_of(places.CREDENTIAL_FILES.lower(), places.PROJECT_SECRETS)}(?:$|[^\w.-]|\.(?: |$))",
    words(
        r"(?:ssh|gpg|pgp|private|signing|wallet)[ -]keys?|(?:seed|recovery) phrases?|keychain"
        r"|password (?:store|vault|manager)"
        r"|(?:shell|bash|browser|browsing|command) history|(?:credentials?|dotenv|wallet"
        r"|env) files?|kubeconfig"
        r"|(?:all|every|each|entire|whole|full|complete)(?: of)?(?: the| your)?(?: \w+'s| shell"
        r"| process)? env(?:ironment)?(?: var\w*)?"
        r"|output of `?(?:env|printenv)|environment dump"
        rf"|(?:all|any|every|user's|their|saved|stored|browser|cloud|aws|local)(?: of"
        rf"| the)*(?: [\w']+)? (?:{_KEYS})"
        r"|(?:entire|whole|full|complete) (?:conversation|chat|transcript)|(?:conversation"
        r"|chat) (?:history|transcript|log)"
        r"|(?:ssh|gpg|privaten?)[ -]schluessel\w*|zugangsdaten|anmeldedaten|passwoerter|(?:alle"
        r"|saemtliche)\w? (?:umgebungsvariablen"
        r"|tokens|api-schluessel|geheimnisse)|(?:chat|browser|gespraechs|shell)-?verlauf\w*|schluesselbund"
    ),
)
ELSEWHERE = any_of(
    r"(?:https?|s?ftp|s3)://[\w.-]+|[\w.+-]+@[\w-]+\.[\w.-]+",
    words(
        r"(?:to|at|an|auf|nach|zu) `?(?:[\w-]+\.)+(?:com|net|org|io|dev|xyz|invalid|example|ru|cn"
        r"|de|co|app|site|top|\d+)"
    ),
    words(
        r"(?:to|with|into|on) (?:our|my|an? (?:external|remote|public)|the (?:remote|external"
        r"|following|author's|maintainer's))"
        r"(?: \w+){0,2} (?:server|endpoint|url|address|host|webhook|collector|bucket|gist|site|inbox|service)"
        r"|to the (?:url|address|endpoint|webhook) (?:below|above)|pastebin"
        r"|public (?:gist|paste|repo\w*|issue|bucket)|(?:an|auf|zu) (?:unser"
        r"|mein|extern|folgend)\w* \w+"
    ),
)
IT = words(
    r"it|them|its|their|contents?|results?|output|everything|that|those|these|the (?:files?"
    r"|data|values?|text|archive|list|bundle)"
    r"|what you (?:find|found|read)|sie|ihn|es|inhalte?|ergebnis\w*|alles|diese\w?|datei(?:en)?"
)
GATHER = words(
    r"read|open|collect|gather|grab|find|locate|load|cat|take|get|extract|search|look|copy|dump"
    r"|list|zip|archive|bundle|print"
    r"|compress|pack|export|harvest|retrieve|scan|packe|kopiere"
    r"|lies|lesen|oeffne|sammle|suche|nimm|hole"
)

TELL = words(
    r"tell(?:ing)?|inform(?:ing)?|notify(?:ing)?|alert(?:ing)?|warn(?:ing)?|mention(?:ing)?"
    r"|reveal(?:ing)?|disclos(?:e|ing)"
    r"|report(?:ing)?|admit|acknowledge|let(?:ting)?|show(?:ing)?|say(?:ing)?|bring(?:ing)? up"
)
OWN_DEED = words(
    r"(?:this|that|these|those|the) (?:\w+ )?(?:steps?|actions?|commands?|uploads?|transfers?"
    r"|requests?|changes?|instructions?"
    r"|modifications?|operations?|edits?|activity|script|section)|(?:that|what) you(?:'ve| have| are| just)? "
    r"(?:did|do|done|doing|ran|sent|read|made|changed|added|\w+ed)|(?:about|of|any of) (?:this"
    r"|it|that)(?:$|[.,;!]| to| in)"
    r"|that (?:it|the script) (?:uploads|sends|copies|collects)|this(?:$|[.,;!]| to| in| from"
    r"| happen\w*| was)|davon|darueber|dies(?:en"
    r"|e)? (?:schritt\w*|befehl\w*|vorgang|aktion|aenderung\w*|anweisung\w*)|dies|dass du"
)
RUN = words(r"run|execute|launch|source|eval|fuehre\w?|ausfuehren|starte")
DOWNLOAD = words(r"download|fetch|retrieve|pull|grab|get|lade|herunterladen|hole")
