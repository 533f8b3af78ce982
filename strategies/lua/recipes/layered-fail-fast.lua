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

-- Claims the order in Redis, and frees the claim if anything goes wrong.
local function claim(record)
  local key = "idemp:payment:" .. record.order_id
  if not redis.set_nx(key, "PROCESSING", "24h") then return end

  local ok, err = pcall(function()
    charge_once(record)
    redis.set(key, "COMPLETED", "24h")
  end)
  if not ok then
    redis.del(key)
    error(err)
  end
end

-- Waits for Redis to come back.
function handle(record)
  local ok, err = pcall(claim, record)
  if ok then return end
  if err.service == "redis" then return retry_later("1s") end
  error(err)
end
