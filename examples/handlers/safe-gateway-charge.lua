-- A listener that passes `idemsim verify` when the charge is a call to a payment gateway.
--
-- The idempotency key makes a retry harmless for as long as the gateway remembers the key. The row
-- covers the time after that. An order whose outcome cannot be known is parked for review.
settings{
  charge = "gateway",
  -- A DefaultErrorHandler with an ExponentialBackOff and a DeadLetterPublishingRecoverer.
  client = {max_attempts = "unlimited", backoff = "1s", backoff_multiplier = 2, backoff_max = "60s",
            on_exhausted = "dead-letter"},
  consumer = {["auto.offset.reset"] = "earliest"}, -- So that a new partition is read whole.
  database = {timeout = "30s"}, -- The driver's socketTimeout.
}

local PARK_AFTER = millis("21h") -- Well within the 24 hours for which the gateway keeps a key.

function handle(record)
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
