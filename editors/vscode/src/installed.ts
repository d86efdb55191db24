// The notice on an installed item, and updating with its conflicts.

import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { plain } from "./messages";
import type { Choice, Conflict } from "./protocol";
import type { Server } from "./server";

const SIDES: (vscode.MessageItem & { choice: Choice })[] = [
  { title: "Keep mine", choice: "keep-mine" },
  { title: "Take theirs", choice: "take-theirs" },
  { title: "Open the merge editor", choice: "resolved" },
];

const INSTALLABLE = /\/skills\/|\/\.agents\/(rules|memories)\//;

const noticed = new WeakSet<vscode.TextDocument>();

/** Once each time that the file is opened. */
export async function showNotice(server: Server, document: vscode.TextDocument): Promise<void> {
  if (document.uri.scheme !== "file" || !INSTALLABLE.test(document.uri.path) || noticed.has(document)) return;
  noticed.add(document);
  const uri = document.uri.toString();
  const skill = await server.ask("installed", { uri });
  if (!skill) return;
  const message = `${plain(skill.notice)}. Change it there, or choose how to keep your edits.`;
  const chosen = await vscode.window.showInformationMessage(message, ...skill.choices);
  if (chosen) await vscode.commands.executeCommand(chosen.command, uri);
}

export async function updateAll(server: Server): Promise<void> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const folder = folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick();
  if (folder) await update(server, folder.uri.toString(), null, null);
}

async function update(server: Server, folder: string, name: string | null, choice: Choice | null): Promise<void> {
  const unsaved = vscode.workspace.textDocuments.find((one) => one.isDirty && INSTALLABLE.test(one.uri.path));
  if (unsaved) throw new Error(`Save ${vscode.workspace.asRelativePath(unsaved.uri)} first, to have it merged.`);
  const report = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "Updating skills" },
    () => server.ask("update", { folder, name, choice }),
  );
  const blocked = report.audit.filter((verdict) => verdict.blocked).map((verdict) => verdict.name);
  if (blocked.length) {
    throw new Error(`The audit stopped ${blocked.join(", ")}, so nothing changed. "skillyard update" shows why.`);
  }
  for (const { name, text, fix } of report.problems) {
    void vscode.window.showErrorMessage(plain(`${name}: ${text}${fix ? `; ${fix}` : ""}`));
  }
  const changed = [...new Set(report.changes.map((change) => change.name))].join(", ");
  if (changed) {
    void vscode.window.showInformationMessage(plain(`Updated ${changed}. "skillyard undo" takes this back.`));
  } else if (!report.problems.length && !report.conflicts.length) {
    void vscode.window.showInformationMessage("The skills are up to date.");
  }
  for (const conflict of report.conflicts) {
    const choice = await choose(conflict);
    if (choice) await update(server, folder, conflict.name, choice);
  }
}

async function choose(conflict: Conflict): Promise<Choice | undefined> {
  const message = `Your edits to ${conflict.name} conflict with its source, in ${conflict.files.join(", ")}.`;
  const side = await vscode.window.showWarningMessage(plain(message), ...SIDES);
  if (side?.choice !== "resolved") return side?.choice;
  for (const file of conflict.files) {
    if (!(await merge(conflict, file))) return undefined;
  }
  return "resolved";
}

/** Whether the user has settled the file, and it is saved. */
async function merge(conflict: Conflict, file: string): Promise<boolean> {
  const side = (name: string) => vscode.Uri.joinPath(vscode.Uri.file(conflict.folder), name, file);
  const [base, output] = [side("base"), side("merged")];
  const run = vscode.commands.executeCommand;
  const isWanted = () => {
    const message = `Merge ${file} of ${conflict.name}, then come back to this message, or to the bell.`;
    return vscode.window.showWarningMessage(plain(message), "Use the result");
  };
  if (!existsSync(base.fsPath)) {
    // It is binary, or one side deleted it, so there are no lines to merge.
    await run("vscode.open", existsSync(output.fsPath) ? output : side("theirs"));
    if (!(await isWanted())) return false;
    await vscode.workspace.textDocuments.find((one) => one.uri.fsPath === output.fsPath)?.save();
    return true;
  }
  // The commands that VS Code's git extension uses. Accepting asks first if conflicts are left.
  const sides = { input1: { uri: side("theirs"), title: "Theirs" }, input2: { uri: side("mine"), title: "Mine" } };
  const show = () => run("_open.mergeEditor", { base, output, ...sides });
  await show();
  while (await isWanted()) {
    await show();
    if ((await run<{ successful: boolean } | undefined>("mergeEditor.acceptMerge"))?.successful) return true;
  }
  return false;
}
