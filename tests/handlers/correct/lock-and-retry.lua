-- charge: gateway; longest fault: 23h
-- Uses no database. The idempotency key prevents a second charge, and a Redis lock only keeps two
-- consumers from calling the gateway at once. The call is retried in place, as with @Retryable.
local ATTEMPTS = 3

local function charge_with_retries(record)
  for attempt = 1, ATTEMPTS do
    local ok, err = pcall(charge, record, "order:" .. record.order_id)
    if ok or err.kind == "declined" then return "SETTLED" end
    if err.kind == "server-error" then return "UNKNOWN" end
    if attempt < ATTEMPTS then sleep("500ms") end
  end
  return "FAILED"
end

function handle(record)
  local lock, token = "lock:" .. record.order_id, new_id()
  -- Lettuce may send the SET twice, so the holder can be this very delivery.
  if not redis.set_nx(lock, token, "5m") and redis.get(lock) ~= token then
    return retry_later("5s")
  end

  local result = charge_with_retries(record)
  pcall(redis.del_if, lock, token)
  if result == "UNKNOWN" then return park() end
  if result == "FAILED" then return retry_later("30s") end
end
