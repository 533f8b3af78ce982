-- It refunds whatever is no payment, with no key and no record of having done so.
local PARK_AFTER = millis("21h") -- Well within the 24 hours for which the gateway keeps a key.

function handle(record)
  if record.type ~= "payment" then return refund(record) end
  local key = record.order_id
  if not db.insert_if_absent("payments", key, {status = "PENDING", since = now()}) then
    local payment = db.select("payments", key)
    if payment.status ~= "PENDING" then
      return
    end
    if now() - payment.since > PARK_AFTER then
      return park()
    end
  end

  local charged, err = pcall(charge, record, key)
  if charged then
    db.update("payments", key, {status = "PAID"})
  elseif err.kind == "declined" then
    db.update("payments", key, {status = "DECLINED"})
  elseif err.kind == "server-error" then
    -- The gateway may have charged, and will give the same HTTP 500 to every retry with this key.
    return park()
  else
    error(err)
  end
end
