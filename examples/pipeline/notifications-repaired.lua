-- The mail service drops a repeat with the same key. The row covers the time after it has forgotten
-- the key. An email that may have been sent so long ago is parked for review.
local PARK_AFTER = millis("21h")

function handle(record)
  local key = record.order_id
  if not db.insert_if_absent("receipts", key, {status = "PENDING", since = now()}) then
    local receipt = db.select("receipts", key)
    if receipt.status == "SENT" then return end
    if now() - receipt.since > PARK_AFTER then return park() end
  end
  effect("email", record, "receipt-" .. key)
  db.update("receipts", key, {status = "SENT"})
end
