-- charge: gateway; longest fault: 23h
-- A circuit breaker spares a failing gateway, and lets a call through after a quiet period.
local FAILURES_TO_OPEN = 20
local QUIET_PERIOD = millis("30s")
local failures, last_failure = 0, 0

local function count_failure()
  failures = failures + 1
  last_failure = now()
end

function handle(record)
  if failures >= FAILURES_TO_OPEN and now() - last_failure < QUIET_PERIOD then
    print("the circuit breaker is open")
    return retry_later("5s")
  end

  local ok, err = pcall(charge, record, record.order_id)
  if ok or err.kind == "declined" then
    failures = 0
    return
  end
  if err.kind == "server-error" then return park() end
  count_failure()
  error(err)
end
