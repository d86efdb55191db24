"""The change that puts packed files in place. It replaces only what an earlier `pack` wrote."""

import io
import os
import stat
import zipfile
from collections.abc import Mapping
from pathlib import Path

import msgspec

from skillyard.agents.packaging import encoded
from skillyard.changes.content import File, Folder, leaves, snapshot
from skillyard.changes.plan import Change, Step
from skillyard.errors import Refusal, SkillyardError
from skillyard.inventory.config import PackConfig
from skillyard.inventory.fingerprints import alike, fingerprint
from skillyard.inventory.items import PACK_RECORD
from skillyard.sources import names, tree
from skillyard.sources.unpack import unpack
from skillyard.util.wording import joined, short_path

_COMMENT = b"Packed by Skillyard"
_UNIX = 3
FORMAT = 2


class Record(msgspec.Struct, omit_defaults=True):
    """What was written. It lies among the output, so that a teammate or CI can pack over a committed copy."""

    files: dict[str, str] = {}
    format: int = 1
    """From 2 on, a plugin's record has the fields below."""
    options: PackConfig = PackConfig()
    """Those that were given on the command line."""
    version: str = ""
    content: str = ""

    def listing(self, files: Mapping[str, File]) -> File:
        prints = {name: fingerprint(file) for name, file in sorted(files.items())}
        return File(encoded(msgspec.to_builtins(msgspec.structs.replace(self, files=prints))))


def to_file(summary: str, path: Path, data: bytes) -> Change:
    found = snapshot(path)
    if found is not None and not (isinstance(found, File) and _is_ours(found.data)):
        raise in_the_way([path])
    return Change(summary, [Step(path, found, File(data))])


def to_folder(summary: str, top: Path, files: Mapping[str, File], record: Record) -> Change:
    """Whatever else is there stays, such as a repository, a README or the rest of a website."""
    recorded = snapshot(top / PACK_RECORD)
    written = read_record(top / PACK_RECORD).files
    # A skill is one step, so that a file in it can give way to a folder.
    units = sorted({"/".join(name.split("/")[:2]) for name in (*files, *written)})
    holders = sorted({top / unit.partition("/")[0] for unit in units if "/" in unit})
    blocked = [path for path in (top, *holders) if os.path.islink(path) or os.path.isfile(path)]
    steps = []
    for unit in () if blocked else units:
        before = snapshot(top / unit)
        found = {tree.joined(unit, name): leaf for name, leaf in leaves(before).items()}
        wanted = {name: file for name, file in files.items() if tree.is_within(name, unit)}
        others = {
            name: leaf
            for name, leaf in found.items()
            if leaf != wanted.get(name) and not alike(written.get(name), fingerprint(leaf))
        }
        after = others | wanted
        taken = wanted.keys() | written.keys() | Folder(after).subfolders()
        blocked += [top / name for name in others if name in taken or unit in wanted]
        inner = {name.removeprefix(f"{unit}/"): leaf for name, leaf in after.items()}
        steps.append(Step(top / unit, before, after.get(unit) or (Folder(inner) if inner else None)))
    if blocked:
        raise in_the_way(blocked)
    return Change(summary, [*steps, Step(top / PACK_RECORD, recorded, record.listing(files))], tidy=holders)


def read_record(path: Path) -> Record:
    """An empty one if there is none."""
    if (found := snapshot(path)) is None:
        return Record()
    try:
        record = msgspec.json.decode(found.data if isinstance(found, File) else b"", type=Record)
    except (ValueError, RecursionError):
        raise in_the_way([path]) from None
    if record.format > FORMAT:
        raise Refusal(f"A later release of Skillyard wrote {short_path(path)}. Upgrade to pack there.")
    if not record.files or names.trouble(record.files):
        raise in_the_way([path])
    return record


def in_the_way(paths: list[Path]) -> Refusal:
    return Refusal(
        f"Skillyard did not write this, or it was edited since: {joined(list(map(short_path, paths)), 10)}. "
        "Move it away, or name another --out. Nothing was changed."
    )


def zipped(files: Mapping[str, File]) -> bytes:
    """A zip that depends only on names, data and run bits. Not compressed, since builds of zlib differ."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = _COMMENT
        for name, file in sorted(files.items()):
            item = zipfile.ZipInfo(name, date_time=(1980, 1, 1, 0, 0, 0))
            item.create_system = _UNIX
            item.external_attr = (stat.S_IFREG | (0o755 if file.executable else 0o644)) << 16
            archive.writestr(item, file.data)
    return buffer.getvalue()


def _is_ours(data: bytes) -> bool:
    """Whether `zipped` made it, and no other program has changed it since."""
    if not data.endswith(_COMMENT):
        return False
    try:
        members = unpack(data, "").items()
    except SkillyardError:
        return False
    return data == zipped({name: File(one.data, bool(one.mode & stat.S_IXUSR)) for name, one in members})
