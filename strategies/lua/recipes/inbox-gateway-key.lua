-- The gateway's key covers retries, and the row covers the time after the gateway has forgotten
-- it. An order that is still pending by then may or may not have been charged, so it is parked.
local PARK_AFTER = millis("21h36m") -- 90% of the gateway's 24 hours

function handle(record)
  local key = record.order_id
  if not db.insert_if_absent("inbox", key, {status = "PENDING", since = now()}) then
    local row = db.select("inbox", key)
    if not row then return retry_later("1s") end
    if row.status == "DONE" then return end
    if now() - row.since > PARK_AFTER then return park() end
  end

  charge(record, key)
  db.update("inbox", key, {status = "DONE"})
end
