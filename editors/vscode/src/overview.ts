// The view of what applies to the open file, and the status bar item for the project's problems.

import * as vscode from "vscode";
import { messageOf } from "./messages";
import type { Item, Problem, State } from "./protocol";
import type { Server } from "./server";

const ICONS = { skill: "book", rule: "law", memory: "note" };
const PAUSE_MS = 500;

export class Overview implements vscode.TreeDataProvider<Item | State>, vscode.Disposable {
  private items: Item[] = [];
  private problems: Problem[] = [];
  private file?: vscode.Uri;
  private timer?: NodeJS.Timeout;
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("skillyard.items", { treeDataProvider: this });
  private readonly status = vscode.window.createStatusBarItem("problems", vscode.StatusBarAlignment.Left);

  constructor(private readonly server: Server) {
    this.status.name = "Skillyard";
    this.status.command = "skillyard.problems";
  }

  /** A burst of changes makes one request. */
  readonly refresh = (): void => {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.load(), PAUSE_MS);
  };

  getChildren(parent?: Item | State): (Item | State)[] {
    if (!parent) return this.items;
    return "states" in parent ? parent.states : [];
  }

  getTreeItem(node: Item | State): vscode.TreeItem {
    if ("agent" in node) {
      return Object.assign(new vscode.TreeItem(node.agent), { description: node.state, tooltip: node.meaning });
    }
    const { Collapsed, None } = vscode.TreeItemCollapsibleState;
    return Object.assign(new vscode.TreeItem(node.name, node.states.length ? Collapsed : None), {
      id: node.uri,
      description: [node.folder, tally(node.states) || node.kind].join(" · "),
      tooltip: node.description,
      iconPath: new vscode.ThemeIcon(ICONS[node.kind]),
      command: { title: "Open", command: "vscode.open", arguments: [vscode.Uri.parse(node.uri)] },
    });
  }

  async showProblems(): Promise<void> {
    await this.load();
    const choices = this.problems.map((problem) => ({
      label: `$(${problem.severity}) ${problem.heading}`,
      detail: problem.message,
      problem,
    }));
    const placeHolder = choices.length ? "What skillyard doctor finds, worst first" : "There are no problems";
    const problem = (await vscode.window.showQuickPick(choices, { placeHolder, matchOnDetail: true }))?.problem;
    if (problem?.uri) {
      const selection = new vscode.Range(problem.line, 0, problem.line, 0);
      await vscode.window.showTextDocument(vscode.Uri.parse(problem.uri), { selection });
    } else if (problem) {
      void vscode.window.showWarningMessage(messageOf(`${problem.heading}: ${problem.message}`));
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(this.view, this.status, this.changed).dispose();
  }

  private async load(): Promise<void> {
    const active = vscode.window.activeTextEditor?.document.uri;
    const isOurs = active?.scheme === "file" && vscode.workspace.getWorkspaceFolder(active);
    this.file = isOurs ? active : (this.file ?? vscode.workspace.workspaceFolders?.[0]?.uri);
    if (!this.file) return;
    const name = this.file.path.split("/").at(-1);
    try {
      ({ items: this.items, problems: this.problems } = await this.server.ask("overview", {
        uri: this.file.toString(),
      }));
      const errors = this.problems.filter((problem) => problem.severity === "error").length;
      const warnings = this.problems.length - errors;
      this.status.text = this.problems.length ? `Skills $(error) ${errors} $(warning) ${warnings}` : "Skills $(check)";
      this.status.tooltip = "Skillyard: what keeps skills from the agents";
      this.view.message = this.items.length ? undefined : "No skill, rule or memory applies here.";
    } catch (error) {
      [this.items, this.problems] = [[], []];
      this.status.text = "Skills $(question)";
      this.status.tooltip = this.view.message = messageOf(error);
    }
    this.view.description = name;
    this.status.show();
    this.changed.fire(undefined);
  }
}

/** Such as "4 full, 1 cut". */
function tally(states: State[]): string {
  const words = states.map(({ state }) => state);
  return [...new Set(words)].map((word) => `${words.filter((one) => one === word).length} ${word}`).join(", ");
}
