-- charge: database
-- The inbox has a short reference column, which bank statements also show.
local REFERENCE_LENGTH = 18

function handle(record)
  local reference = record.order_id:sub(1, REFERENCE_LENGTH)
  local key = record.order_id
  local tx = db.begin{lock_timeout = "5s", idle_timeout = "60s"}
  if tx:insert_if_absent("inbox", key, {reference = reference}) then charge(record, tx) end
  tx:commit()
end
