"""Real Neovim, set up as the manual says. It counts columns in bytes, where VS Code counts UTF-16 units."""

import json
import re
import subprocess

from support.editors import EDITORS, environment, installed
from support.world import REPOSITORY, write, write_skill

SESSION = """
vim.cmd("filetype on")
vim.cmd.edit(arg[1])
local function finding(rule)
  return vim.iter(vim.diagnostic.get(0)):find(function(found) return found.code == rule end)
end
local function wait(what, is_there) assert(vim.wait(60000, is_there), "no " .. what) end

wait("server", function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
vim.fn.setline(3, { "description: 🚀 Use when: asked", "---", "🚀 ü [gone](gone.md)." })
wait("findings", function() return finding("broken-link") and finding("unquoted-text") end)
local link = finding("broken-link")
local marked = vim.api.nvim_buf_get_text(0, link.lnum, link.col, link.end_lnum, link.end_col, {})

vim.api.nvim_win_set_cursor(0, { 3, 0 })
vim.lsp.buf.code_action({ apply = true })
wait("fix", function() return not finding("unquoted-text") end)
local lenses = {}
wait("verdicts", function()
  lenses = vim.tbl_map(function(one) return one.lens.command.title end, vim.lsp.codelens.get({ bufnr = 0 }))
  return vim.list_contains(lenses, "Copilot CLI: full")
end)
local encoding = vim.lsp.get_clients()[1].offset_encoding
io.write(vim.json.encode({ marked = marked, fixed = vim.fn.getline(3), encoding = encoding }))
"""


def test_neovim_marks_the_right_text_applies_a_fix_and_gets_verdicts(world):
    neovim = installed(EDITORS / "nvim/bin/nvim")
    [set_up] = re.findall(r"```lua\n(.*?)```", (REPOSITORY / "docs/editors.md").read_text("utf-8"), re.DOTALL)
    skill = write_skill(world.project / ".agents/skills/deploy")
    saved = skill.read_bytes()
    command = [
        neovim,
        "--headless",
        "--clean",
        "-n",
        "-l",
        write(world.top / "test.lua", set_up + SESSION),
        skill,
    ]
    done = subprocess.run(
        command, env=environment(world.home), capture_output=True, encoding="utf-8", timeout=300
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {
        "encoding": "utf-8",
        "marked": ["[gone](gone.md)"],
        "fixed": 'description: "🚀 Use when: asked"',
    }
    assert skill.read_bytes() == saved
