function handle(record)
  local ok, err = pcall(charge, record, record.order_id)
  if ok then return end
  if err.kind == "server-error" then charge(record, new_id()) return end -- BUG: may have charged
  error(err)
end
