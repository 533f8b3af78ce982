-- charge: gateway
-- For a gateway without idempotency keys. Only the delivery that inserts the claim may charge, and
-- an order whose outcome is unknown is parked.
local function finish(record, status)
  db.update("claims", record.order_id, {status = status})
end

-- The claim's owner may still be waiting for the gateway, so give it time before parking.
local function await_owner(record)
  local claim = db.select("claims", record.order_id)
  if claim.status == "CHARGED" or claim.status == "DECLINED" then return ack() end
  if now() - claim.since < millis("2m") then return retry_later("10s") end
  return park()
end

function handle(record)
  local claim = {status = "STARTED", since = now()}
  if not db.insert_if_absent("claims", record.order_id, claim) then return await_owner(record) end

  local charged, err = pcall(charge, record)
  if charged then return finish(record, "CHARGED") end
  if err.kind == "declined" then return finish(record, "DECLINED") end
  return park()
end
