-- charge: gateway; longest fault: 23h
-- The first delivery of an order chooses its idempotency key, and later deliveries look it up.
local function idempotency_key(record)
  local name = "payment-key:" .. record.order_id
  local proposed = new_id() -- BUG: only Redis knows this key, and Redis can lose its data
  if redis.set_nx(name, proposed, "30d") then return proposed end
  return redis.get(name) or proposed
end

function handle(record)
  local ok, err = pcall(charge, record, idempotency_key(record))
  if ok or err.kind == "declined" then return end
  if err.kind == "server-error" then return park() end
  error(err)
end
