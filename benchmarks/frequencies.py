"""Writes the word frequencies that ship with Skillyard. Run it after any change to how text becomes terms.

Usage: python benchmarks/frequencies.py DATA
"""

import csv
import sys
from pathlib import Path

from routing_data import rows, terms_of

from skillyard.search import background


def main(data: Path) -> None:
    with open(data / "sources.tsv", encoding="utf-8", newline="") as stream:
        sources = list(csv.DictReader(stream, delimiter="\t"))
    header = [
        "In how many public skills each word stem occurs. Written by benchmarks/frequencies.py.",
        "Counted in the skills of these GitHub repositories, with thanks to their authors:",
        *(f"  {source['repo']} at {source['commit'][:12]}: {source['licence']}" for source in sources),
    ]
    table = background.table([terms_of(skill) for skill in rows(data, "pool")])
    Path(background.FILE).write_bytes("".join(f"# {line}\n" for line in header).encode() + table)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__))
