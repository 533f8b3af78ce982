-- For a gateway without idempotency keys. Charges at most once, and parks an unfinished order.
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
