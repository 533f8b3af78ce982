-- The key and a database charge commit together. The timeouts stop a frozen consumer's row lock
-- from blocking the others.
function handle(record)
  local tx = db.begin{lock_timeout = "5s", idle_timeout = "60s"}
  if tx:insert_if_absent("inbox", record.order_id) then
    charge(record, tx)
  end
  tx:commit()
end
