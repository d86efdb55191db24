// Finds the `skillyard` program and checks that it will do.

import { execFile } from "node:child_process";
import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";

const NAME = process.platform === "win32" ? "skillyard.exe" : "skillyard";
const PATIENCE_MS = 30_000;
const HOW = "in a clone of its repository, or give its whole path in the setting skillyard.path.";
const INSTALL = `Install it with "pipx install ." ${HOW}`;
const UPGRADE = `Upgrade it with "pipx install --force ." ${HOW}`;

export interface Program {
  file: string;
  options: { cwd: string; env: NodeJS.ProcessEnv };
}

/** Nothing is taken from the `untrusted` folders, also not the git that Skillyard calls. */
export function findProgram(setting: string, untrusted: string[], env: NodeJS.ProcessEnv): Program {
  const isAllowed = (place: string) => path.isAbsolute(place) && !untrusted.some((top) => holds(top, place));
  const variable = Object.keys(env).find((name) => name.toUpperCase() === "PATH") ?? "PATH";
  const folders = (env[variable] ?? "").split(path.delimiter).filter(isAllowed);
  // Windows looks for programs in the working folder, so that is never the workspace.
  const options = { cwd: homedir(), env: { ...env, [variable]: folders.join(path.delimiter) } };

  const named = setting.trim().replace(/^~(?=[/\\])/, () => homedir());
  if (!named || named === "skillyard") {
    const file = folders.map((folder) => path.join(folder, NAME)).find((one) => isProgram(one) && isAllowed(one));
    const where = untrusted.length ? "on PATH, outside this untrusted workspace" : "on PATH";
    if (!file) throw new Error(`Skillyard is not ${where}. ${INSTALL}`);
    return { file, options };
  }
  if (!path.isAbsolute(named) || !isProgram(named)) {
    throw new Error(`The setting skillyard.path is ${named}, which is not the whole path of a program.`);
  }
  if (!isAllowed(named)) throw new Error(`${named} lies in this workspace, which you have not trusted.`);
  return { file: named, options };
}

export async function checkProgram({ file, options }: Program, minimum: string): Promise<void> {
  const run = (...words: string[]) => promisify(execFile)(file, words, { ...options, timeout: PATIENCE_MS });
  const version = /^skillyard, version (\d+(?:\.\d+)*)/.exec((await run("--version")).stdout)?.[1];
  if (!version) throw new Error(`${file} is not Skillyard. ${INSTALL}`);
  if (version.localeCompare(minimum, "en", { numeric: true }) < 0) {
    throw new Error(`${file} is Skillyard ${version}, and this extension needs ${minimum}. ${UPGRADE}`);
  }
  await run("lsp", "--help").catch(() => {
    throw new Error(`${file} is a Skillyard without the language server. ${UPGRADE}`);
  });
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** As it is spelt, or where its links lead. */
function holds(top: string, place: string): boolean {
  const real = (one: string) => (existsSync(one) ? realpathSync(one) : one);
  const ways = [path.relative(top, place), path.relative(real(top), real(place))];
  return ways.some((way) => way.split(path.sep)[0] !== ".." && !path.isAbsolute(way));
}
