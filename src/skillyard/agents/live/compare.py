"""Where a prediction and a real listing part ways."""

from collections import Counter
from dataclasses import dataclass

from skillyard.agents.listing import LISTED, Listing, Scope, Sent


@dataclass(frozen=True)
class Difference:
    name: str
    predicted: str
    actual: str


def differences(listing: Listing, sent: list[Sent]) -> list[Difference]:
    predicted = [Sent(entry.name, entry.shown) for entry in listing.listed]
    actual = [_comparable(listing, item) for item in sent]

    missing = list((Counter(predicted) - Counter(actual)).elements())
    surplus = list((Counter(actual) - Counter(predicted)).elements())
    found = []
    for item in missing:
        namesake = next((other for other in surplus if other.name == item.name), None)
        if namesake:
            surplus.remove(namesake)
        found.append(Difference(item.name, _describe(item), _describe(namesake)))
    found += [Difference(item.name, _describe(None), _describe(item)) for item in surplus]
    if not found and listing.ordered and predicted != actual:
        place = next(index for index, item in enumerate(predicted) if item != actual[index])
        found.append(Difference(actual[place].name, f"after {predicted[place].name}", "before it"))
    return found


def _comparable(listing: Listing, item: Sent) -> Sent:
    """Sets aside what is not predicted: the winner of a toss-up, and the text of built-in skills."""
    namesakes = [entry for entry in listing.entries if entry.name == item.name]
    listed = [entry for entry in namesakes if entry.state in LISTED]
    if any(entry.shown == item.shown for entry in listed):
        return item
    if listed and any(entry.unpredictable and entry.description == item.shown for entry in namesakes):
        return Sent(item.name, listed[0].shown)
    return Sent(item.name, None) if any(entry.scope is Scope.BUILTIN for entry in listed) else item


def _describe(item: Sent | None) -> str:
    if item is None:
        return "not listed"
    return "listed without a description" if item.shown is None else f'listed as "{item.shown}"'
