"""How soon the language server answers an edit, beside the commands that give the same answers.

    python benchmarks/editor.py CORPUS [--skills 200] [--edited 40]

CORPUS is a folder with skills anywhere below it. Some are opened in turn, and words are typed into each one's
frontmatter. CPU time is the server's, with git's, and is what counts on a busy machine. Needs Linux or macOS.
"""

import argparse
import asyncio
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
from lsprotocol import types
from measuring import SKILLYARD, machine, measure, sample_skills
from pygls.lsp.client import LanguageClient

PAUSE_SECONDS = 0.3


class Session:
    def __init__(self) -> None:
        self.client = LanguageClient("benchmark", "1")
        self.client.feature(types.WINDOW_SHOW_MESSAGE)(lambda params: print(params.message))
        self.published: asyncio.Queue[types.PublishDiagnosticsParams] = asyncio.Queue()
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self.published.put_nowait(params)
        )

    async def start(self, project: Path, home: Path) -> None:
        await self.client.start_io(SKILLYARD, "lsp", env={"HOME": str(home), "PATH": os.environ["PATH"]})
        await self.client.initialize_async(
            types.InitializeParams(types.ClientCapabilities(), root_uri=project.as_uri())
        )
        self.client.initialized(types.InitializedParams())
        [self.server] = psutil.Process().children()

    def clocks(self) -> tuple[float, float]:
        return time.perf_counter(), sum(self.server.cpu_times()[:4])

    async def rest(self) -> None:
        """Until the server has nothing left to do."""
        before = None
        while before != (before := self.clocks()[1]):
            await asyncio.sleep(PAUSE_SECONDS)

    async def edit(self, file: Path) -> list[float]:
        """Milliseconds of wall and CPU time until the findings, and then the same until the verdicts."""
        uri, text = file.as_uri(), file.read_text(encoding="utf-8", errors="replace")
        document = types.TextDocumentIdentifier(uri)
        item = types.TextDocumentItem(uri, "markdown", 1, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        await self.client.text_document_code_lens_async(types.CodeLensParams(document))
        await self.rest()

        change = types.TextDocumentContentChangeWholeDocument(text.replace(" ", " now ", 3))
        start = self.clocks()
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(types.VersionedTextDocumentIdentifier(2, uri), [change])
        )
        while (published := await self.published.get()).version != 2 or published.uri != uri:
            pass
        found = self.clocks()
        assert await self.client.text_document_code_lens_async(types.CodeLensParams(document)), file
        judged = self.clocks()
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(document))
        return [
            1000 * (end - begin) for ends in (found, judged) for begin, end in zip(start, ends, strict=True)
        ]


async def edit_all(project: Path, home: Path, files: list[Path]) -> list[list[float]]:
    session = Session()
    await session.start(project, home)
    times = [await session.edit(file) for file in files]
    await session.client.shutdown_async(None)
    session.client.exit(None)
    await session.client.stop()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--skills", type=int, default=200)
    parser.add_argument("--edited", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        project, home = Path(scratch, "project").resolve(), Path(scratch, "home")
        home.mkdir()
        subprocess.run(["git", "init", "--quiet", project], check=True)
        files = []
        for folder in sample_skills(options.corpus, options.skills, options.seed):
            files.append(
                shutil.copytree(folder, project / ".agents/skills" / folder.name, symlinks=True) / "SKILL.md"
            )
        (project / ".claude").mkdir()
        (project / ".claude/skills").symlink_to("../.agents/skills")

        print(f"{machine()}; {options.skills} skills, {options.edited} edited; milliseconds")
        times = asyncio.run(edit_all(project, home, files[: options.edited]))
        labels = "findings, wall", "findings, CPU", "verdicts, wall", "verdicts, CPU"
        for label, column in zip(labels, zip(*times, strict=True), strict=True):
            median, high = statistics.median(column), statistics.quantiles(column, n=10)[-1]
            print(f"{label:16} median {median:5.0f}   90% {high:5.0f}   worst {max(column):5.0f}")
        for command in "lint", "audit", "why":
            print(f"{command:16}", measure([SKILLYARD, command, files[0].parent], project, home, runs=3))


if __name__ == "__main__":
    main()
