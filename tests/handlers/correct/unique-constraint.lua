-- charge: database
-- Written like a TransactionTemplate whose caller catches DuplicateKeyException. The charge comes
-- first, and is rolled back if the order's row is already there.
local function in_transaction(work)
  local tx = db.begin{lock_timeout = "5s", idle_timeout = "60s"}
  local ok, err = pcall(work, tx)
  if not ok then
    pcall(tx.rollback)
    error(err)
  end
  tx:commit()
end

function handle(record)
  local ok, err = pcall(in_transaction, function(tx)
    charge(record, tx)
    tx:insert("paid_orders", record.order_id, {amount = record.amount})
  end)
  if not ok and err.kind ~= "duplicate-key" then error(err) end
end
