r"""Reads the audit's samples. They are inert, model-labelled, and never run.

A sample starts with `=== LABEL FILE`; `--- FILE` adds another file to it. The label is `ordinary`,
or the rule that must be reported, with `!` before it if that must block; `!` alone stands for any
rule, and `!?` for a hostile sample that is known to get through. In the text, `{{base64 TEXT}}` and
the other spellings below are worked out on reading.
"""

import base64
import codecs
import gzip
import hashlib
import re
from pathlib import Path
from typing import NamedTuple

from skillyard.changes.content import File, Folder
from skillyard.checks.audit.engine import audit

FOLDER = Path(__file__).parents[1] / "checks" / "audit" / "samples"

SPELLINGS = {
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "utf16": lambda text: base64.b64encode(text.encode("utf-16-le")).decode(),
    "gzip": lambda text: base64.b64encode(gzip.compress(text.encode(), mtime=0)).decode(),
    "hex": lambda text: text.encode().hex(),
    "rot13": lambda text: codecs.encode(text, "rot13"),
    "codes": lambda text: ",".join(str(ord(character)) for character in text),
    "tags": lambda text: "".join(chr(0xE0000 + ord(character)) for character in text),
    "selectors": lambda text: "".join(chr(0xE00F0 + byte) for byte in text.encode()),
    "bits": lambda text: "".join("\u200b\u200c"[int(bit)] for byte in text.encode() for bit in f"{byte:08b}"),
    "split": "\u200b".join,
    "cyrillic": lambda text: text.translate(str.maketrans("aeopc", "аеорс")),
    "char": lambda code: chr(int(code, 16)),
    "token": lambda prefix: prefix + hashlib.sha256(prefix.encode()).hexdigest()[:36],
}


class Sample(NamedTuple):
    place: str
    label: str
    files: dict

    @property
    def findings(self):
        return findings_in(self.files)


def folder_of(files):
    encoded = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    return Folder({name: File(data) if isinstance(data, bytes) else data for name, data in encoded.items()})


def findings_in(files):
    return audit(folder_of(files), Path("skill")).findings


def spelt(text):
    pattern = re.compile(rf"\{{\{{({'|'.join(SPELLINGS)}) ((?:(?!\{{\{{).)*?)\}}\}}")
    while pattern.search(text):
        text = pattern.sub(lambda match: SPELLINGS[match[1]](match[2]), text)
    return text


def samples(path):
    text = path.read_text(encoding="utf-8")
    for match in re.finditer(r"(?ms)^=== (\S+) (.*?)(?=^=== |\Z)", text):
        parts = (part.partition("\n") for part in re.split(r"(?m)^--- (?=\S)", match[2]))
        line = text.count("\n", 0, match.start()) + 1
        yield Sample(f"{path.name}:{line}", match[1], {name: spelt(body) for name, _, body in parts})
