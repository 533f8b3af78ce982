-- Inserts the key under a unique constraint and charges, in one transaction.
function handle(record)
  local tx = db.begin()
  local ok, err = pcall(function()
    tx:insert("processed", record.order_id, {status = "PROCESSING"})
    charge(record, tx)
    tx:update("processed", record.order_id, {status = "COMPLETED"})
  end)
  if ok then return tx:commit() end

  local undone, undo_err = pcall(tx.rollback)
  if err.kind ~= "duplicate-key" then error(err) end
  if not undone then error(undo_err) end
end
