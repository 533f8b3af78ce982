-- Inserts the key under a unique constraint and charges, in one transaction.
local function charge_once(record)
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

-- Claims the order in Redis, but treats the order as new if Redis fails.
function handle(record)
  local key = "idemp:payment:" .. record.order_id
  local reached, won = pcall(redis.set_nx, key, "PROCESSING", "24h")
  if reached and not won then return end

  local ok, err = pcall(charge_once, record)
  if not ok then
    pcall(redis.del, key)
    error(err)
  end
  pcall(redis.set, key, "COMPLETED", "24h")
end
