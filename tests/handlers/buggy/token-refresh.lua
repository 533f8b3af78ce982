-- charge: gateway; longest fault: 23h
-- The gateway's access token lasts an hour. One thread renews it while the others back off.
local RENEW_AFTER = millis("55m")
local issued_at
local renewing = false

local function with_token(record, action)
  issued_at = issued_at or now() -- The first token is fetched when the application starts.
  if now() - issued_at > RENEW_AFTER then
    if renewing then
      return -- BUG: the record is acknowledged, although the action has not run
    end
    renewing = true
    sleep("150ms")
    issued_at, renewing = now(), false
  end
  return action(record)
end

local function pay(record)
  local ok, err = pcall(charge, record, record.order_id)
  if ok or err.kind == "declined" then return end
  if err.kind == "server-error" then return park() end
  error(err)
end

function handle(record)
  return with_token(record, pay)
end
