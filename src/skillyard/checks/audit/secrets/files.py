"""Files whose name says that they hold secrets."""

import re
from pathlib import PureWindowsPath

_USUALLY = re.compile(
    r"\.env(rc|[._-](?!.*(example|sample|template|dist)$).+)?|.+\.(env|key|pem|p8|p12|pfx|ppk|jks|keystore)"
    r"|id_(rsa|dsa|ecdsa|ed25519)(_sk)?|[._]netrc|\.(pypirc|pgpass|git-credentials)|\.(htpasswd|s3cfg|vault-token)"
    r"|kubeconfig|.+\.(kdbx|tfstate)|(client_secret|service[_-]account)(?!.*(example|sample|template)).*\.json"
    r"|\.?(?!.*(example|sample|template|schema))([\w.-]*[._-])?(secrets?|credentials?|passwords?)"
    r"(([._-][\w.-]*)?\.(ya?ml|json|toml|ini|cfg|conf|csv|tsv|txt|xml|properties|tfvars))|\.?(secrets|credentials)",
    re.IGNORECASE,
)
_OFTEN = re.compile(r"\.npmrc|credentials.*|secrets?\..*", re.IGNORECASE)


def holds_secrets(path: str) -> bool:
    return bool(_USUALLY.fullmatch(PureWindowsPath(path).name))  # which takes both kinds of slash


def may_hold_secrets(path: str) -> bool:
    return holds_secrets(path) or bool(_OFTEN.fullmatch(PureWindowsPath(path).name))
