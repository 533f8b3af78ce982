-- Commits the key in a transaction of its own (Spring's REQUIRES_NEW), and then charges.
function handle(record)
  local outer = db.begin()
  local inner = db.begin()
  local ok, err = pcall(inner.insert, "processed", record.event_id)
  if not ok then
    if err.kind == "duplicate-key" then return inner:rollback() end
    error(err)
  end
  inner:commit()

  charge(record, outer)
  outer:commit()
end
