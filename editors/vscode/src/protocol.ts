// The requests that `skillyard lsp` answers beyond the standard ones. Files and folders are URIs.

export type Kind = "skill" | "rule" | "memory";
export type Choice = "keep-mine" | "take-theirs" | "resolved";

export interface State {
  agent: string;
  state: string;
  meaning: string;
}

export interface Item {
  kind: Kind;
  name: string;
  folder: string;
  uri: string;
  description: string;
  states: State[];
}

export interface Problem {
  severity: "error" | "warning";
  heading: string;
  message: string;
  uri: string | null;
  line: number;
}

export interface Conflict {
  name: string;
  files: string[];
  /** A path. It holds base/, mine/, theirs/ and merged/. */
  folder: string;
}

export interface UpdateReport {
  changes: { name: string; action: string }[];
  problems: { name: string; text: string; fix: string | null }[];
  conflicts: Conflict[];
  audit: { name: string; blocked: boolean }[];
}

interface Wish {
  kind: Kind;
  name: string;
  folder: string;
}

/** What each takes, and what it gives. */
export interface Requests {
  overview: [{ uri: string }, { items: Item[]; problems: Problem[] }];
  installed: [{ uri: string }, { notice: string; choices: { title: string; command: string }[] } | null];
  templates: [{ kind: Kind }, { name: string; summary: string; question: string | null }[]];
  objection: [Wish, { message: string; holder: string | null } | null];
  create: [Wish & { template: string; answer: string }, string];
  update: [{ folder: string; name: string | null; choice: Choice | null }, UpdateReport];
}
