// New Skill…, New Rule… and New Memory…

import * as vscode from "vscode";
import { messageOf, plain } from "./messages";
import type { Kind } from "./protocol";
import type { Server } from "./server";

/** `clicked` is the folder in the explorer. From the palette there is none. */
export async function create(server: Server, kind: Kind, clicked?: vscode.Uri): Promise<void> {
  const templates = await server.ask("templates", { kind });
  const folder = clicked ?? (await pickFolder(kind));
  if (!folder) return;
  const options = { title: `New ${kind} in ${shown(folder)}`, ignoreFocusOut: true };
  const wish = (name: string) => ({ kind, name: name.trim(), folder: folder.toString() });

  const name = await vscode.window.showInputBox({
    ...options,
    prompt: "Its name, such as release-notes",
    validateInput: async (typed) => {
      const objection = typed ? await server.ask("objection", wish(typed)) : null;
      // A name that is taken is refused below, where there can be a button.
      return objection && !objection.holder ? plain(objection.message) : undefined;
    },
  });
  if (!name) return;
  const objection = await server.ask("objection", wish(name));
  if (objection) {
    const { message, holder } = objection;
    const chosen = await vscode.window.showErrorMessage(plain(message), ...(holder ? ["Open it"] : []));
    if (chosen && holder) await vscode.window.showTextDocument(vscode.Uri.parse(holder));
    return;
  }

  const template = await vscode.window.showQuickPick(
    templates.map((one) => ({ ...one, label: one.name, detail: one.summary })),
    { ...options, placeHolder: "Start from which template?" },
  );
  if (!template) return;

  // If the answer is refused, it comes back with the cause, so that it need not be typed again.
  let [answer, refusal]: [string | undefined, string] = ["", ""];
  for (;;) {
    if (template.question) {
      answer = await vscode.window.showInputBox({ ...options, prompt: refusal || template.question, value: answer });
      if (answer === undefined) return;
    }
    try {
      const file = await server.ask("create", { ...wish(name), template: template.name, answer });
      await vscode.window.showTextDocument(vscode.Uri.parse(file), { preview: false });
      return;
    } catch (error) {
      if (!template.question) throw error;
      refusal = messageOf(error);
    }
  }
}

/** The top of each workspace folder, and the folders from there down to the open file. */
async function pickFolder(kind: Kind): Promise<vscode.Uri | undefined> {
  const folders = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri);
  if (!folders.length) throw new Error(`Open the folder that the ${kind} is for.`);
  const file = vscode.window.activeTextEditor?.document.uri;
  let folder = file && vscode.workspace.getWorkspaceFolder(file)?.uri;
  for (const name of file ? vscode.workspace.asRelativePath(file, false).split("/").slice(0, -1) : []) {
    if (!folder || name.startsWith(".")) break;
    folder = vscode.Uri.joinPath(folder, name);
    folders.push(folder);
  }
  if (folders.length === 1) return folders[0];
  const choices = folders.map((uri) => ({ uri, label: shown(uri) }));
  return (await vscode.window.showQuickPick(choices, { placeHolder: `Which folder is the ${kind} for?` }))?.uri;
}

function shown(folder: vscode.Uri): string {
  const top = vscode.workspace.getWorkspaceFolder(folder);
  return top?.uri.path === folder.path ? top.name : vscode.workspace.asRelativePath(folder, true);
}
