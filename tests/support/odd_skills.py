"""Skills as people really save or mistype them, one oddity to a folder."""

from support.world import skill_text, write

DESCRIPTIONS = {
    "colon": "Drafts notes. Triggers: changelog",
    "colon-last": "Good for:",
    "colon-wrapped": "Triggers: notes and\n  changelogs",
    "colon-later": "Drafts notes.\n  Triggers: changelog",
    "colon-and-hash": "Triggers: posts in #general",
    "hash": "Ports F# and tells #general",
    "comment": "Drafts notes.  # keep this short",
    "dashes": "Drafts notes --- then sends them",
    "dashes-quoted": '"Drafts notes --- then sends them"',
    "backtick": "`git log` digest",
    "star": "**Drafts** notes",
    "at": "@team notes",
    "percent": "% of tests that pass",
    "ampersand": "&co drafts notes",
    "bang": "!important drafts notes",
    "bracket": "[draft] Writes notes",
    "brace": "{name} templates",
    "dash": "- drafts notes",
    "quote-then-text": '"Notes" for a release',
    "apostrophe": "'It's for notes'",
    "open-quote": '"Drafts notes',
    "backslash": '"Reads C:\\Users\\notes"',
    "markup": "Turns <h1> & \"titles\" into 'notes'",
    "literal": "|\n  Drafts notes.\n  Use after a merge.",
    "literal-keep": "|+\n  Drafts notes.\n",
    "folded": ">-\n  Drafts notes.\n  Use after a merge.",
    "wrapped": "Drafts notes.\n  Use after a merge.",
    "next-line": "\n  Drafts notes.",
    "padded": '"  Drafts notes.  "',
    "tab-inside": "Drafts\tnotes.",
    "german": "Fasst „Änderungen“ für Größere zusammen",
    "no-break-space": "Drafts\u00a0notes.",
    "empty": '""',
    "null": "",
    "number": "1.50",
    "boolean": "true",
    "yes": "yes",
    "date": "2025-03-04",
    "list": "[notes, drafts]",
    "bullets": "\n  - notes\n  - drafts",
    "length-1024": "n" * 1024,
    "length-1025": "n" * 1025,
    "length-2000": "n" * 2000,
    "cjk": "記" * 1000,
    "emoji": "🚀" * 600,
}
EXTRA_FIELDS = {
    "repeated-key": "description: Sends notes.",
    "repeated-same": "license: MIT\nlicense: MIT",
    "tab-indent": "metadata:\n\towner: docs",
    "metadata-text": "metadata: private",
    "metadata-numbers": "metadata:\n  version: 1.0",
    "other-colon": "compatibility: Needs: git",
    "hint-list": "argument-hint: [tag]",
    "hint-two": "argument-hint: [old] [new]",
    "tools-list": "allowed-tools:\n  - Grep",
    "tools-empty": "allowed-tools:",
    "when-to-use": "when_to_use: after a merge",
    "manual": "disable-model-invocation: true",
    "manual-quoted": 'disable-model-invocation: "true"',
    "manual-yes": "disable-model-invocation: yes",
    "model-only": "user-invocable: false",
    "model-only-quoted": 'user-invocable: "false"',
    "by-path": 'paths: "*.nim"',
    "unknown-fields": "revision: 2.10\nlabels: [x, y]",
}
NAMES = {
    "renamed": "something-else",
    "capitals": "Release-Notes",
    "spaced": "release notes",
    "slashed": "docs/notes",
    "umlaut": "übersicht",
    "hyphens": "notes--draft",
    "long-name": "m" * 65,
    "numeric-name": "2048",
}
RESAVED = {
    "plain": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "crlf-colon": lambda text: text.replace("Checks", "Job: checks").replace("\n", "\r\n"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.replace("Checks", "Prüft").encode("cp1252"),
    "blank-first": lambda text: "\n" + text,
    "title-first": lambda text: "# Notes\n" + text,
    "fence-blanks": lambda text: text.replace("---\n", "---  \n"),
    "fence-long": lambda text: text.replace("---\n", "----\n"),
    "fence-dots": lambda text: text.replace("\n---\n", "\n...\n"),
    "unclosed": lambda text: text.replace("\n---\n", "\n\n"),
    "no-frontmatter": lambda text: "# Notes\n\nFollow the steps.\n",
    "empty-file": lambda text: "",
    "no-body": lambda text: text.partition("\nFollow")[0],
    "no-name": lambda text: text.replace("name: no-name\n", ""),
    "no-description": lambda text: text.replace("description: Checks a release.\n", ""),
    "no-space": lambda text: text.replace("description: ", "description:"),
    "tab-after-colon": lambda text: text.replace("description: ", "description:\t"),
    "capital-keys": lambda text: text.replace("name:", "Name:").replace("description:", "Description:"),
}
POLICIES = {"explicit": "false", "explicit-quoted": '"false"', "explicit-no": "no"}


def odd_files():
    """Content by path."""
    skills = {
        **{key: skill_text(key, value) for key, value in DESCRIPTIONS.items()},
        **{key: skill_text(key, extra=lines + "\n") for key, lines in EXTRA_FIELDS.items()},
        **{key: skill_text(name) for key, name in NAMES.items()},
        **{key: resave(skill_text(key)) for key, resave in RESAVED.items()},
        **{key: skill_text(key) for key in POLICIES},
        "manual-broken": skill_text("manual-broken", '"Ships" it', "disable-model-invocation: true\n"),
        "group/inner": skill_text("inner"),
    }
    return {
        **{f"{folder}/SKILL.md": content for folder, content in skills.items()},
        **{
            f"{k}/agents/openai.yaml": f"policy:\n  allow_implicit_invocation: {v}\n"
            for k, v in POLICIES.items()
        },
        "small-letters/skill.md": skill_text("small-letters"),
    }


def write_odd_skills(root):
    for path, content in odd_files().items():
        write(root / path, content)
