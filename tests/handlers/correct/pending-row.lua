-- charge: gateway
-- A row follows each payment from PENDING to its result, and holds the random idempotency key.
-- A payment that is still pending when the gateway may have forgotten that key is parked.
local PARK_AFTER = millis("20h")

local function load_payment(record)
  local payment = {status = "PENDING", key = new_id(), since = now()}
  if db.insert_if_absent("payments", record.order_id, payment) then return payment end
  return db.select("payments", record.order_id)
end

function handle(record)
  local payment = load_payment(record)
  if payment.status ~= "PENDING" then return end
  if now() - payment.since > PARK_AFTER then return park() end

  local ok, err = pcall(charge, record, payment.key)
  if ok then
    db.update("payments", record.order_id, {status = "PAID"})
  elseif err.kind == "declined" then
    db.update("payments", record.order_id, {status = "DECLINED"})
  elseif err.kind == "server-error" then
    -- The gateway repeats a 500 for this key, and does not say whether it charged.
    return park()
  else
    error(err)
  end
end
