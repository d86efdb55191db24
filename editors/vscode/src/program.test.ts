import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { after, test } from "node:test";
import { checkProgram, findProgram } from "./program";

const top = mkdtempSync(path.join(tmpdir(), "skillyard-"));
const shell = { skip: process.platform === "win32" && "the stand-in programs are shell scripts" };
after(() => {
  rmSync(top, { recursive: true });
});

function program(folder: string, script = ""): string {
  const file = path.join(top, folder, "skillyard");
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return file;
}

void test("no program comes from an untrusted workspace", shell, () => {
  const [inside, outside] = [program("work/.venv/bin"), program("workbench")];
  const [workspace, link] = [path.join(top, "work"), path.join(top, "link")];
  symlinkSync(path.dirname(inside), link);
  const env = { PATH: [".", path.dirname(inside), link, path.dirname(outside)].join(path.delimiter) };
  assert.equal(findProgram("", [], env).file, inside);
  assert.equal(findProgram("", [workspace], env).file, outside);
  assert.equal(findProgram("", [workspace], env).options.env.PATH, path.dirname(outside));
  assert.throws(() => findProgram(inside, [workspace], env), /not trusted/);
});

void test("the setting comes first, and a missing program says how to get one", shell, () => {
  const file = program("chosen");
  assert.equal(findProgram(file, [], { PATH: path.dirname(program("other")) }).file, file);
  assert.throws(() => findProgram("bin/skillyard", [], {}), /not the whole path/);
  assert.throws(() => findProgram("", [], {}), /not on PATH.*pipx install/);
});

void test("the program must be new enough", shell, async () => {
  const check = (script: string) => checkProgram(findProgram(program("any", script), [], {}), "0.9.0");
  await check("echo skillyard, version 0.10.0");
  await assert.rejects(check("echo skillyard, version 0.8.1"), /is Skillyard 0.8.1.*needs 0.9.0/);
  await assert.rejects(check('echo skillyard, version 0.9.0; [ "$1" != lsp ]'), /without the language server/);
  await assert.rejects(check("echo hello"), /is not Skillyard/);
});
