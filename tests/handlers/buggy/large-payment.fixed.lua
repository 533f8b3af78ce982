-- charge: gateway; longest fault: 23h
-- A large payment is recorded for the risk team before it is charged.
local REVIEW_FROM = 750000

local function idempotency_key(record)
  if record.amount < REVIEW_FROM then return record.order_id end
  db.insert_if_absent("risk_reviews", record.order_id, {amount = record.amount})
  return "reviewed:" .. record.order_id
end

function handle(record)
  local ok, err = pcall(charge, record, idempotency_key(record))
  if ok or err.kind == "declined" then return end
  if err.kind == "server-error" then return park() end
  error(err)
end
