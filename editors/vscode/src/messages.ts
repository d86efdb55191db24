import * as vscode from "vscode";

/** VS Code makes a link of `[text](command:…)` in a message, and a skill's name or source may hold that. */
export function plain(text: string): string {
  return text.replaceAll("](", "] (");
}

export function messageOf(error: unknown): string {
  return plain(error instanceof Error ? error.message : String(error));
}

export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(messageOf(error));
}
