import * as vscode from "vscode";
import { create } from "./creating";
import { showNotice, updateAll } from "./installed";
import { showError } from "./messages";
import { Overview } from "./overview";
import { Repeats } from "./repeats";
import { Server } from "./server";

const WATCHED = "{**/SKILL.md,**/openai.yaml,**/skillyard.toml,**/skillyard.lock,**/.*/skills/*,**/.agents/**}";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const watcher = vscode.workspace.createFileSystemWatcher(WATCHED);
  const repeats = new Repeats();
  const server = (running = new Server(repeats.middleware, watcher));
  const overview = new Overview(server);

  const follow = (editor?: vscode.TextEditor) => {
    overview.refresh();
    // Whatever keeps the server from answering is in the status bar already.
    if (editor) showNotice(server, editor.document).catch(() => undefined);
  };
  const restart = async () => {
    await server.restart();
    follow(vscode.window.activeTextEditor);
  };
  const command = (name: string, run: (uri?: vscode.Uri) => Promise<void>) =>
    vscode.commands.registerCommand(`skillyard.${name}`, (given: unknown) =>
      run(given instanceof vscode.Uri ? given : undefined).catch(showError),
    );

  context.subscriptions.push(
    watcher,
    repeats,
    overview,
    ...(["skill", "rule", "memory"] as const).map((kind) => command(`new.${kind}`, (uri) => create(server, kind, uri))),
    command("update", () => updateAll(server)),
    command("problems", () => overview.showProblems()),
    command("restart", restart),
    ...[watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete].map((event) => event(overview.refresh)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.uri.path.endsWith("/SKILL.md")) overview.refresh();
    }),
    vscode.window.onDidChangeActiveTextEditor(follow),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("skillyard.path") && restart()),
  );
  void restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
