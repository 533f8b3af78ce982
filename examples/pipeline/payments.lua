-- Charges as safe-gateway-charge does, and then announces the payment. It announces a payment
-- that it finds PAID too, because the last attempt may have died before it could.
local PARK_AFTER = millis("21h")

function handle(record)
  local key = record.order_id
  db.insert_if_absent("payments", key, {status = "PENDING", since = now()})
  local payment = db.select("payments", key)
  if payment.status == "PENDING" then
    if now() - payment.since > PARK_AFTER then
      return park()
    end
    local charged, err = pcall(charge, record, key)
    if not charged and err.kind == "server-error" then
      return park()
    elseif not charged and err.kind ~= "declined" then
      error(err)
    end
    payment.status = charged and "PAID" or "DECLINED"
    db.update("payments", key, {status = payment.status})
  end
  if payment.status == "PAID" then
    produce("payments-done", record)
  end
end
