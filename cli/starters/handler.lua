-- What your listener does with one record. This is the usual first attempt: check, charge, insert.
function handle(record)
  if db.select("processed", record.order_id) then return end
  charge(record)
  db.insert("processed", record.order_id, {status = "DONE"})
end
