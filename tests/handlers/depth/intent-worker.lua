-- The listener only records an intent. A job charges it, in the transaction that marks it as paid.
function handle(record)
  db.insert_if_absent("intents", record.order_id, {status = "NEW"})
end

every("1m", function()
  for _, id in ipairs(db.scan("intents", {where = {status = "NEW"}})) do
    local tx = db.begin{lock_timeout = "5s", idle_timeout = "60s"}
    if tx:update("intents", id, {status = "PAID"}, {where = {status = "NEW"}}) then
      charge(order(id), tx)
    end
    tx:commit()
  end
end)
