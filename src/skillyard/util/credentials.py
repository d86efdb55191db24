"""Keeps the secrets in a URL apart from the address that is shown and recorded."""

import re
from urllib.parse import unquote

# A token can go by any name, so a query keeps only the keys that are known to choose content.
_PUBLIC_KEYS = frozenset(
    {"at", "branch", "dl", "download", "export", "file", "filename", "format", "inline", "name", "owner"}
    | {"ownerhandle", "path", "raw", "ref", "ref_type", "sha", "slug", "tag", "v", "version"}
)
_URL = re.compile(
    r"(?P<scheme>[^/]*://)(?:(?P<user>[^/?]*)@)?(?P<place>[^?]*)(?:\?(?P<query>.*))?", re.DOTALL
)
_SECRET_IN_TEXT = re.compile(r"(?<=://)[^/\s]*@|(?<=\S)\?[^\s'\"]+")


def public(url: str) -> str:
    """`url` without user, password and tokens. The user of an SSH address is no secret, and stays."""
    if not (parts := _URL.fullmatch(url)):
        return url
    user = parts["user"].partition(":")[0] + "@" if parts["user"] and "ssh" in parts["scheme"].lower() else ""
    query = "&".join(pair for pair in (parts["query"] or "").split("&") if _is_public(pair))
    return parts["scheme"] + user + parts["place"] + (query and f"?{query}")


def scrubbed(text: str, url: str = "") -> str:
    """Another program's message, without the secrets of `url` or of any URL that it quotes."""
    text = _SECRET_IN_TEXT.sub("", text)
    if parts := _URL.fullmatch(url):
        secrets = [
            pair.partition("=")[2] for pair in (parts["query"] or "").split("&") if not _is_public(pair)
        ]
        login = (parts["user"] or "").split(":")
        secrets += login[1:] if "ssh" in parts["scheme"] else login
        for secret in sorted({*secrets, *map(unquote, secrets)} - {""}, key=len, reverse=True):
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "***", text)
    return text


def _is_public(pair: str) -> bool:
    return pair.partition("=")[0].lower() in _PUBLIC_KEYS
