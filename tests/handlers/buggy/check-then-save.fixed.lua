-- charge: database
-- Looks for the payment first, as existsById does, and then saves and charges in one transaction.
function handle(record)
  if db.select("payments", record.order_id) then return end

  local tx = db.begin{lock_timeout = "5s", idle_timeout = "60s"}
  local paid = {status = "PAID", amount = record.amount}
  if not tx:insert_if_absent("payments", record.order_id, paid) then
    return tx:rollback()
  end
  charge(record, tx)
  tx:commit()
end
