// Keeps Skillyard from saying what VS Code's own support for skills says already.

import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";

const RULES = new Set(["broken-link", "missing-field", "name-format", "name-mismatch", "unknown-field"]);
const FIELDS = new Set([
  "argument-hint",
  "compatibility",
  "description",
  "disable-model-invocation",
  "license",
  "metadata",
  "name",
  "user-invocable",
]);

/** A finding is held back only while VS Code shows its own, which comes late, and in some set-ups never. */
export class Repeats implements vscode.Disposable {
  private readonly showing = new Map<string, () => void>();
  private readonly listener = vscode.languages.onDidChangeDiagnostics(({ uris }) => {
    for (const uri of uris) this.showing.get(uri.toString())?.();
  });

  readonly middleware: Middleware = {
    handleDiagnostics: (uri, diagnostics, publish) => {
      let shown: vscode.Diagnostic[] | undefined;
      const show = () => {
        const theirs = vscode.languages.getDiagnostics(uri).filter((one) => !one.source);
        const ours = diagnostics.filter((one) => !theirs.some((other) => repeats(one, other)));
        // Publishing raises the event that leads here.
        if (shown?.length === ours.length && shown.every((one) => ours.includes(one))) return;
        shown = ours;
        publish(uri, ours);
      };
      if (diagnostics.length) this.showing.set(uri.toString(), show);
      else this.showing.delete(uri.toString());
      show();
    },
    provideCompletionItem: async (document, position, context, token, next) => {
      const items = await next(document, position, context, token);
      const isAtKey = /^[\w-]*$/.test(document.lineAt(position).text.slice(0, position.character));
      if (document.languageId !== "skill" || !isAtKey || !Array.isArray(items)) return items;
      return items.filter(({ label }) => !FIELDS.has(typeof label === "string" ? label : label.label));
    },
  };

  dispose(): void {
    this.listener.dispose();
  }
}

function repeats(ours: vscode.Diagnostic, theirs: vscode.Diagnostic): boolean {
  if (typeof ours.code !== "string" || !RULES.has(ours.code)) return false;
  if (ours.code === "broken-link") return ours.range.intersection(theirs.range) !== undefined;
  // VS Code puts a missing field on the first line.
  const line = theirs.range.start.line;
  return line === ours.range.start.line || (ours.code === "missing-field" && line === 0);
}
