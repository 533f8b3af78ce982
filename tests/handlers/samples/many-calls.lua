-- Marks the order done before it is charged; a crash in that window loses it.
function handle(record)
  local k = "state:" .. record.order_id
  if db.select("state", k) and db.select("state", k).s == "done" then return end
  db.insert_if_absent("state", k, {s = "new"})
  for _ = 1, 11 do db.update("state", k, {s = "step"}) end
  db.update("state", k, {s = "done"})
  db.update("state", k, {s = "charging"})
  for _ = 1, 3 do db.update("state", k, {s = "charging"}) end
  charge(record, record.order_id)
end
