-- charge: database
-- Remembers the last order of each partition, to skip a repeat without asking the database.
local last_order = {}

local function is_repeat(record)
  local last = last_order[record.partition]
  if not last or #last ~= #record.order_id then return false end
  return record.order_id == last
end

function handle(record)
  if is_repeat(record) then return end
  local tx = db.begin{lock_timeout = "5s", idle_timeout = "60s"}
  if tx:insert_if_absent("inbox", record.order_id) then charge(record, tx) end
  tx:commit()
  last_order[record.partition] = record.order_id
end
