function handle(record)
  db.insert_if_absent("intents", record.order_id, {status = "NEW"})
end
millis("7d") -- A time limit, for which the job is played on.
every("1s", function()
  for _, id in ipairs(db.scan("intents", {where = {status = "NEW"}})) do
    pcall(charge, order(id), id)
    db.update("intents", id, {status = "PAID"})
  end
end)
