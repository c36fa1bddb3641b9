-- A headless Neovim session with the real server. .ci/editors starts it in a copy of fixtures/demo, with the lines
-- from docs/editors.md as its whole init.lua.

--- Waits for the server, and ends the session if the condition never holds.
---@param what string
---@param holds fun(): boolean
local function expect(what, holds)
  if not vim.wait(30000, holds, 20) then
    error(("FAILED: %s\n%s"):format(what, vim.inspect(vim.diagnostic.get())), 0)
  end
  io.stdout:write("ok: ", what, "\n")
end

---@param rule string
---@return boolean
local function has_finding(rule)
  return vim.iter(vim.diagnostic.get(0)):any(function(diagnostic)
    return diagnostic.code == rule
  end)
end

--- The first and last line that Neovim draws dimmed, counted from 1.
---@return integer[]
local function dimmed_lines()
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })) do
    local details = assert(mark[4])
    if details.hl_group == "DiagnosticUnnecessary" then
      local ends_before_line = details.end_col == 0
      return { mark[2] + 1, details.end_row + (ends_before_line and 0 or 1) }
    end
  end
  return {}
end

---@param what string
---@param first_line integer
local function expect_cut(what, first_line)
  expect(what, function()
    return has_finding("prefix-only") and vim.deep_equal(dimmed_lines(), { first_line, vim.fn.line("$") })
  end)
end

---@param what string
local function expect_no_cut(what)
  expect(what, function()
    return not has_finding("prefix-only") and #dimmed_lines() == 0
  end)
end

-- `loadlint check` says that the demo's rule is cut at line 543. On disk, this session has a version that fits.
local rule = ".claude/rules/api.md"
local long_rule = vim.fn.readfile(rule)
local short_rule = vim.list_slice(long_rule, 1, 500)
vim.fn.writefile(short_rule, rule)

vim.cmd.edit(rule)
expect("the server attaches", function()
  return #vim.lsp.get_clients({ bufnr = 0, name = "loadlint" }) == 1
end)
vim.fn.append("$", vim.list_slice(long_rule, 501))
expect_cut("a cut appears without saving", 543)
vim.cmd("silent 12,13delete")
vim.fn.append(11, ("x"):rep(#long_rule[12] + 1 + #long_rule[13]))
expect_cut("the cut moves up when two lines above it become one", 542)
vim.cmd("silent 400,$delete")
expect_no_cut("the cut goes without saving")
assert(vim.bo.modified and vim.deep_equal(vim.fn.readfile(rule), short_rule), "the rule was saved")

expect("a lens counts the matches of the rule's pattern", function()
  return vim.iter(vim.lsp.codelens.get({ bufnr = 0 })):any(function(entry)
    return entry.lens.command.title == "api/** matches 1 file"
  end)
end)

vim.cmd.edit("CLAUDE.md")
expect("the server attaches to a second file", function()
  return #vim.lsp.get_clients({ bufnr = 0, name = "loadlint" }) == 1
end)
vim.fn.search("@docs/")
vim.lsp.buf.definition()
expect("go-to-definition follows an import", function()
  return vim.fn.expand("%:.") == "docs/style.md"
end)

vim.cmd.bdelete()
vim.cmd.edit("CLAUDE.md")
vim.fn.delete("docs/style.md")
expect("deleting its target on disk breaks the import", function()
  return has_finding("broken-import")
end)
