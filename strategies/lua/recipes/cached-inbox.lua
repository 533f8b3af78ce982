-- The gateway's key covers retries, and the row covers the time after the gateway has forgotten
-- it. An order that is still pending by then may or may not have been charged, so it is parked.
local PARK_AFTER = millis("21h36m") -- 90% of the gateway's 24 hours

local function charge_once(record)
  local key = record.order_id
  if not db.insert_if_absent("inbox", key, {status = "PENDING", since = now()}) then
    local row = db.select("inbox", key)
    if not row then return retry_later("1s") end
    if row.status == "DONE" then return end
    if now() - row.since > PARK_AFTER then return park() end
  end

  charge(record, key)
  db.update("inbox", key, {status = "DONE"})
end

-- Redis only saves work: the database decides, so Redis may be slow, down or empty. For a database
-- charge, put the steps of `inbox` in charge_once.
function handle(record)
  redis.set_timeout("100ms")
  local key = "done:" .. record.order_id
  local reached, cached = pcall(redis.get, key)
  if reached and cached then return end

  local outcome = charge_once(record)
  if not outcome then pcall(redis.set, key, "1", "24h") end
  return outcome
end
