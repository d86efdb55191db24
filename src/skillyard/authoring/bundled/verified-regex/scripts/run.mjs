#!/usr/bin/env node
// Runs a case file on JavaScript's RegExp. Exit status: 0 all pass, 1 a case fails, 2 unusable input.
import { readFileSync } from "node:fs";

function load(path) {
  const spec = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path)));
  if (typeof spec?.pattern !== "string") throw new Error("`pattern` must be a string");
  const { flags = "" } = spec;
  if (typeof flags !== "string" || /[^imsuD]/.test(flags)) {
    throw new Error("`flags` may hold only i, m, s, u and D");
  }
  const cases = ["valid", "invalid"].flatMap((key) => {
    const texts = spec[key];
    if (!Array.isArray(texts) || !texts.length || texts.some((text) => typeof text !== "string")) {
      throw new Error(`\`${key}\` must be a list of one or more strings`);
    }
    return texts.map((text) => [text, key === "valid"]);
  });
  // `D` exists only in PHP.
  const known = [..."imsu"].filter((flag) => flags.includes(flag)).join("");
  return [new RegExp(spec.pattern, known), cases];
}

function shown(text) {
  const escaped = (unit) => "\\u" + unit.charCodeAt(0).toString(16).padStart(4, "0");
  return JSON.stringify(text).replace(/[^ -~]/g, escaped).replaceAll("|", "\\|");
}

function main(args) {
  if (args.length !== 1) throw new Error("give the path of one case file");
  const [pattern, cases] = load(args[0]);
  const word = (accepts) => (accepts ? "accept" : "reject");
  console.log("| Input | Expected | Got | Result |\n|---|---|---|---|");
  let passed = 0;
  for (const [text, expected] of cases) {
    const got = pattern.test(text);
    if (got === expected) passed += 1;
    console.log(`| ${shown(text)} | ${word(expected)} | ${word(got)} | ${got === expected ? "ok" : "FAIL"} |`);
  }
  console.log(`\n${passed} of ${cases.length} cases pass.`);
  return passed === cases.length ? 0 : 1;
}

try {
  process.exitCode = main(process.argv.slice(2));
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exitCode = 2;
}
