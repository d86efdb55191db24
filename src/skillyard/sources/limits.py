"""How much a source may hold, and how long it may take. Each limit is far above what real ones need."""

from skillyard.errors import Refusal

MIB = 1024 * 1024

MAX_DOWNLOAD_BYTES = 100 * MIB
MAX_REPOSITORY_BYTES = 2048 * MIB
MAX_UNPACKED_BYTES = 256 * MIB  # an archive, an index, or the skills of a local folder
MAX_UNPACKED_FILES = 50_000
MAX_LISTED_FILES = 500_000  # a repository or a local folder, skills or not
MAX_LISTING_BYTES = 96 * MIB
MAX_SKILL_BYTES = 128 * MIB
MAX_SKILL_FILES = 10_000
MAX_PATH_CHARACTERS = 1_024
MAX_INDEX_BYTES = 8 * MIB
MAX_INDEX_SKILLS = 2_000

HTTP_SILENCE_SECONDS = 30.0
TOTAL_SECONDS = 900.0


def check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise Refusal(f"{what} is larger than Skillyard's limit of {limit / MIB:g} MiB.")


def check_count(what: str, count: int, limit: int, things: str = "files") -> None:
    if count > limit:
        raise Refusal(f"{what} has more {things} than Skillyard's limit of {limit:,}.")
