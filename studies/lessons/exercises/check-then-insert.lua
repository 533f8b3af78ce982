function handle(record)
  if db.select("receipts", record.order_id) then return end
  charge(record)
  db.insert("receipts", record.order_id)
end
