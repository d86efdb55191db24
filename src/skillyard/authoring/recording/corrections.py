"""What the user said to set the agent right. It is what a capable agent would get wrong again."""

import re
from collections.abc import Sequence

from skillyard.agents.demonstration import Act

_CORRECTING = re.compile(
    r"(?:^|[.!?]\s+)(?:no(?:pe)?\s*[,.!:;—-]|no (?:we|you|use|not|that|it)\b"
    r"|(?:not|wait|stop|actually|nein)\b)"
    r"|\b(?:do not|don['’]?t|never|always|instead|rather than|wrong|should(?: not|n['’]t| have)|must(?: not)?"
    r"|undo|revert|you (?:forgot|missed)|we (?:use|prefer)|stattdessen|falsch|niemals)\b",
    re.IGNORECASE,
)


def is_correction(act: Act) -> bool:
    return act.kind == "object" or (act.kind == "ask" and bool(_CORRECTING.search(act.text.strip())))


def corrections(acts: Sequence[Act]) -> list[str]:
    """Each whole, so that its reason stays with it. The first request corrects nothing."""
    first = next((act for act in acts if act.kind == "ask"), None)
    return list(dict.fromkeys(act.text.strip() for act in acts if act is not first and is_correction(act)))
