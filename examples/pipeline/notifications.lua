-- Sends the receipt, and then notes that it has. A crash in between sends it again.
function handle(record)
  if db.select("receipts", record.order_id) then return end
  effect("email", record)
  db.insert_if_absent("receipts", record.order_id)
end
