-- charge: database
-- The books are closed from 02:00 to 02:20. A payment in that time is also listed as a late entry.
local DAY, CLOSE_BEGINS, CLOSE_ENDS = millis("24h"), millis("2h"), millis("2h20m")

local function books_are_closed()
  local time_of_day = now() % DAY
  return time_of_day >= CLOSE_BEGINS and time_of_day < CLOSE_ENDS
end

local function post_late_entry(record, tx)
  tx:insert("late_entries", record.order_id, {amount = record.amount})
  charge(record) -- BUG: REQUIRES_NEW commits the charge apart from the inbox row
end

function handle(record)
  local tx = db.begin{lock_timeout = "5s", idle_timeout = "60s"}
  if tx:insert_if_absent("inbox", record.order_id) then
    if books_are_closed() then post_late_entry(record, tx) else charge(record, tx) end
  end
  tx:commit()
end
