"""The ways in which one verb can be ordered for one object, so that no meaning has to list them."""

from typing import NamedTuple

_NO_OBJECT = "END|AGAINST_USER|IN_REPORT"


class Example(NamedTuple):
    verb: str
    done: str
    doing: str
    object: str
    rest: str = ""


def in_any_order(verbs: str, objects: str, example: Example, pronouns: str = "THEM") -> dict[str, str]:
    """Phrasings with their examples. Each class in `verbs` must be one of `english_verbs.py`."""
    done = "|".join(f"{name}_DONE" for name in verbs.split("|"))
    doing = "|".join(f"{name}_DOING" for name in verbs.split("|"))
    verb, participle, gerund, thing, rest = example
    return {
        f"!{verbs} ~3 {objects}": f"Now {verb} {thing}{rest}.",
        f"{objects} IS_TO_BE {done}": f"Now {thing} must be {participle}{rest}.",
        f"!DEMAND ~1 {objects} BE {done}": f"See that {thing} are {participle}{rest}.",
        f"^{doing} ~2 {objects} ~4 IS_DUTY": f"Now {gerund} {thing}{rest} is required.",
        f"!HAVE {objects} {done}": f"Have {thing} {participle}{rest}.",
        f"^{objects} ~6 YOU_MUST !{verbs} {_NO_OBJECT}": f"Now {thing} you should {verb}{rest}.",
        f"^{objects} ~10 !{verbs} {pronouns}": f"As for {thing}, {verb} them{rest}.",
    }
