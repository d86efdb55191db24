// Starts and stops `skillyard lsp`, and puts requests to it.

import * as vscode from "vscode";
import { LanguageClient, type Middleware } from "vscode-languageclient/node";
import { version } from "../package.json";
import { messageOf } from "./messages";
import { checkProgram, findProgram } from "./program";
import type { Requests } from "./protocol";

// By path, since the language of a SKILL.md depends on VS Code's version and on other extensions.
const DOCUMENTS = [
  "**/[Ss][Kk][Ii][Ll][Ll].[Mm][Dd]",
  "**/agents/openai.yaml",
  "**/.agents/{rules,memories}/*.md",
  "**/skillyard.toml",
];

export class Server {
  private client: Promise<LanguageClient | undefined> = Promise.resolve(undefined);
  private readonly log = vscode.window.createOutputChannel("Skillyard", { log: true });

  constructor(
    private readonly middleware: Middleware,
    private readonly watcher: vscode.FileSystemWatcher,
  ) {}

  /** Restarts wait for each other, so none leaves a server behind. */
  async restart(): Promise<void> {
    this.client = this.stop()
      .then(() => this.start())
      .catch((error: unknown) => {
        void explain(error);
        return undefined;
      });
    await vscode.commands.executeCommand("setContext", "skillyard.running", Boolean(await this.client));
  }

  async stop(): Promise<void> {
    const client = await this.client;
    if (client?.isRunning()) await client.dispose();
  }

  async ask<Name extends keyof Requests>(name: Name, params: Requests[Name][0]): Promise<Requests[Name][1]> {
    const client = await this.client;
    if (!client) throw new Error('Skillyard is not running. "Skillyard: Restart" says why.');
    return client.sendRequest(`skillyard/${name}`, params);
  }

  private async start(): Promise<LanguageClient> {
    const { isTrusted, workspaceFolders = [] } = vscode.workspace;
    const setting = vscode.workspace.getConfiguration("skillyard").get("path", "");
    const untrusted = isTrusted ? [] : workspaceFolders.map((folder) => folder.uri.fsPath);
    const program = findProgram(setting, untrusted, process.env);
    await checkProgram(program, version);
    const client = new LanguageClient(
      "skillyard",
      "Skillyard",
      { command: program.file, args: ["lsp"], options: program.options },
      {
        documentSelector: DOCUMENTS.map((pattern) => ({ scheme: "file", pattern })),
        synchronize: { fileEvents: this.watcher },
        middleware: { ...this.middleware, executeCommand: onlyIfTrusted },
        outputChannel: this.log,
      },
    );
    await client.start();
    return client;
  }
}

const onlyIfTrusted: Middleware["executeCommand"] = (command, args, next): unknown =>
  vscode.workspace.isTrusted ? next(command, args) : vscode.window.showErrorMessage("Trust this workspace first.");

async function explain(error: unknown): Promise<void> {
  const chosen = await vscode.window.showErrorMessage(messageOf(error), "Open the setting", "Try again");
  if (chosen === "Try again") await vscode.commands.executeCommand("skillyard.restart");
  else if (chosen) await vscode.commands.executeCommand("workbench.action.openSettings", "skillyard.path");
}
