-- For a gateway without keys. It calls at most once, and leaves every doubt to reconciliation.
function handle(record)
  local key = record.order_id
  if not db.insert_if_absent("claims", key, {status = "STARTED"}) then
    local row = db.select("claims", key)
    if row and row.status == "DONE" then return end
    return park()
  end

  charge(record)
  db.update("claims", key, {status = "DONE"})
end
