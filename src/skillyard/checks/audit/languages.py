"""Which language a file or code block is in. Whatever it is, its words are read as prose too."""

from skillyard.checks.audit.passage import Language
from skillyard.checks.audit.patterns import Pattern

_NAMES = {
    Language.SHELL: "sh bash zsh ksh dash ash fish shell console terminal shell-session command ! "
    "envrc bashrc zshrc",
    Language.PYTHON: "py pyw python python2 python3 py3 pth",
    Language.JAVASCRIPT: "js mjs cjs jsx javascript node nodejs",
    Language.TYPESCRIPT: "ts mts cts tsx typescript deno bun ts-node",
    Language.OTHER_CODE: "ps1 psm1 powershell pwsh bat cmd batch vbs rb ruby pl perl php lua go rs "
    "rust java kt swift c cpp cs csharp r applescript osascript gradle groovy gemspec rake rprofile "
    "vba bas jl exs dart tf cmake el",
    Language.SETTINGS: "json jsonc yaml yml toml",
    Language.PROSE: "md mdx mdc markdown",
}
_BY_NAME = {name: language for language, names in _NAMES.items() for name in names.split()}
_BY_FILE = dict.fromkeys(
    ("Rakefile", "Gemfile", "Vagrantfile", "Jenkinsfile", "CMakeLists.txt"), Language.OTHER_CODE
)
_INTERPRETERS = frozenset({
    "sh", "bash", "zsh", "ksh", "dash", "ash", "fish", "python", "node", "nodejs", "deno", "bun", "ruby",
    "perl", "php", "pwsh", "powershell", "osascript",
})  # fmt: skip
_INTERPRETER = Pattern(r"\A#![ \t]*(?:\S*/)?(?:env[ \t]+(?:-\S+[ \t]+)*)?([A-Za-z-]+)")
_POWERSHELL = Pattern(r"(?i)\b(?:iex|irm|iwr|powershell|pwsh|invoke-\w+|new-object|remove-item)\b")
_SIGNS = {
    Language.PYTHON: Pattern(
        r"(?m)^(?:import [\w., ]+(?:;|\r?$)|from [\w.]+ import |def \w+\(.*:|exec\()|__import__\("
    ),
    Language.JAVASCRIPT: Pattern(
        r"(?m)^(?:(?:const|let|var) [\w{}, ]+ = |import .* from [\"']|(?:await )?(?:fetch|require|eval)\()"
    ),
}


def named(name: str) -> Language | None:
    return _BY_NAME.get(name.lower())


def interpreted_by(program: str) -> Language | None:
    return _BY_NAME[program] if program in _INTERPRETERS else None


def declared(file: str, data: bytes) -> Language | None:
    """By the `#!` line, which is what counts when the file is run, or else by its suffix."""
    if data.startswith(b"#!") and (programs := _INTERPRETER.captured(data[:200])):
        return named(programs[0]) or (Language.PYTHON if programs[0] == "uv" else Language.OTHER_CODE)
    name = file.rpartition("/")[2]
    return _BY_FILE.get(name) or (named(name.rpartition(".")[2]) if "." in name else None)


def has_powershell(data: bytes) -> bool:
    return bool(_POWERSHELL.find(data))


def guessed(data: bytes) -> Language | None:
    return next((language for language, signs in _SIGNS.items() if signs.find(data)), None)
