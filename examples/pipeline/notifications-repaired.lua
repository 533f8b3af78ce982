-- The mail service drops a repeat with the same key. The row covers the time after it has forgotten
-- the key.
function handle(record)
  if db.select("receipts", record.order_id) then return end
  effect("email", record, "receipt-" .. record.order_id)
  db.insert_if_absent("receipts", record.order_id)
end
