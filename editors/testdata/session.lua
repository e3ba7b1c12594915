-- Edits the word count that "dfgen init" writes, as a user would. Any error fails the test.
local function expect(what, condition)
  if not vim.wait(60000, condition, 20) then
    error(what .. ' never happened; diagnostics: ' .. vim.inspect(vim.diagnostic.get()) .. '\nat: ' .. vim.api.nvim_get_current_line(), 2)
  end
end

local function keys(typed) vim.api.nvim_feedkeys(vim.keycode(typed), 'ntx', false) end

local function go_to(pattern) assert(vim.fn.search(pattern, 'cw') > 0, pattern .. ' is not there') end

local function text(buffer) return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), '\n') end

local function expect_hover(pattern, wanted)
  go_to(pattern)
  vim.lsp.buf.hover()
  local window
  expect('hovering over ' .. pattern, function()
    window = vim.b.lsp_floating_preview
    return window and vim.api.nvim_win_is_valid(window)
  end)
  local shown = text(vim.api.nvim_win_get_buf(window))
  assert(shown:find(wanted, 1, true), shown)
  vim.api.nvim_win_close(window, true)
end

local status
vim.lsp.config('dfgen', { on_exit = function(code) status = code end })
vim.cmd('filetype on | syntax on')
vim.cmd.edit(vim.fn.fnameescape(arg[1]))
local source, original = vim.api.nvim_get_current_buf(), text(0)
expect('attaching', function() return #vim.lsp.get_clients({ bufnr = source }) == 1 end)
local client = vim.lsp.get_clients()[1]

go_to('^dataflow')
expect('highlighting', function() return vim.fn.synIDattr(vim.fn.synID(vim.fn.line('.'), 1, 1), 'name') == 'Keyword' end)

expect_hover('count()', 'gives flow.Keyed[string, int64]')
expect_hover('top(', 'adds the records whose')
expect_hover([[ToLower(\zsit]], 'var it string')

go_to('ToLower')
vim.lsp.buf.definition()
expect('going into Go', function() return vim.api.nvim_get_current_line():find('^func ToLower') end)
vim.api.nvim_set_current_buf(source)

-- The mistake follows a character that takes two UTF-16 units, and is not saved.
go_to([[it\.Value)]])
keys('ct)/* 😀 */ it.Valeu<Esc>')
expect('a diagnostic', function() return #vim.diagnostic.get(source) == 1 end)
local mistake = vim.diagnostic.get(source)[1]
assert(mistake.message:find('did you mean Value'), mistake.message)
assert(vim.api.nvim_get_current_line():sub(mistake.col + 1, mistake.end_col) == 'Valeu', vim.inspect(mistake))

go_to('Valeu')
keys('dw')
local reply = client:request_sync('textDocument/completion', vim.lsp.util.make_position_params(0, client.offset_encoding), 60000)
local offered = vim.tbl_map(function(item) return item.label end, reply.result)
assert(vim.deep_equal(offered, { 'Key', 'Value' }), vim.inspect(offered))

-- A function that is missing, until its Go file is saved.
vim.cmd([[s,/\*.*it\.,score,]])
expect('an undefined name', function() return (vim.diagnostic.get(source)[1] or {}).message == 'undefined: score' end)
vim.fn.writefile({ 'package main', 'func score[T any](T) int { return 0 }' }, vim.fs.dirname(arg[1]) .. '/score.go')
expect('clearing the diagnostic', function() return #vim.diagnostic.get(source) == 0 end)

vim.cmd([[s,score,it . Value, | %s/^\t*//]])
vim.lsp.buf.format({ timeout_ms = 60000 })
assert(text(source) == original, text(source))

client:stop()
expect('stopping', function() return status end)
assert(status == 0, 'the server ended with ' .. status)
print('the session ended well')
