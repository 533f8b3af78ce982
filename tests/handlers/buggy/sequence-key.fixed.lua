-- charge: gateway; longest fault: 23h
-- Each order gets a payment reference, which is stored so that every retry sends the same one.
local sequence = 0

local function next_reference(record)
  sequence = sequence + 1
  local suffix = sequence .. "-" .. new_id()
  return "PAY-" .. record.partition .. "-" .. suffix
end

function handle(record)
  db.insert_if_absent("payments", record.order_id, {reference = next_reference(record)})
  local payment = db.select("payments", record.order_id)
  local ok, err = pcall(charge, record, payment.reference)
  if ok or err.kind == "declined" then return end
  if err.kind == "server-error" then return park() end
  error(err)
end
