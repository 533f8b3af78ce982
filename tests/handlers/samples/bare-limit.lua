millis("1s") -- The only time limit that the handler declares.
function handle(record)
  local key = record.order_id
  if not db.insert_if_absent("claims", key, {status = "STARTED", since = now()}) then
    local row = db.select("claims", key)
    if row.status == "DONE" then return end
    if now() - row.since < 1800000 then return park() end -- BUG: takes over after 30 min
  end
  charge(record)
  db.update("claims", key, {status = "DONE"})
end
