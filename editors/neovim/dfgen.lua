-- dfgen in Neovim 0.11 or later. Copy this to ~/.config/nvim/plugin/.
vim.filetype.add({ extension = { df = 'dfgen' } })

vim.lsp.config('dfgen', {
  filetypes = { 'dfgen' },
  root_markers = { 'go.mod' },
  -- Each module runs the version of dfgen that is in its go.mod.
  cmd = function(dispatchers, config)
    return vim.lsp.rpc.start({ 'go', 'tool', 'dfgen', 'lsp' }, dispatchers, { cwd = config and config.root_dir })
  end,
})
vim.lsp.enable('dfgen')

vim.api.nvim_create_autocmd('FileType', {
  pattern = 'dfgen',
  callback = function(event)
    vim.bo.commentstring, vim.bo.expandtab = '// %s', false
    -- Later, or Neovim's own choice of syntax would replace this one.
    vim.schedule(function()
      if vim.api.nvim_buf_is_valid(event.buf) then
        vim.api.nvim_buf_call(event.buf, function()
          vim.cmd('setlocal syntax=go | syntax keyword Keyword dataflow durable pipeline operator notify loop stable')
        end)
      end
    end)
  end,
})
