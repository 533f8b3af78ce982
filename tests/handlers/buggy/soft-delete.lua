-- charge: database
-- Keeps the inbox's index small by marking all but the latest rows as archived.
local ROWS_KEPT = 5
local latest = {}

local function archive_oldest(order_id)
  table.insert(latest, order_id)
  if #latest > ROWS_KEPT then
    pcall(db.update, "inbox", table.remove(latest, 1), {archived = true})
  end
end

local function is_new(tx, order_id)
  if tx:insert_if_absent("inbox", order_id, {archived = false}) then return true end
  return tx:select("inbox", order_id).archived -- BUG: an archived row counts as no row
end

function handle(record)
  local tx = db.begin{lock_timeout = "5s", idle_timeout = "60s"}
  local new = is_new(tx, record.order_id)
  if new then charge(record, tx) end
  tx:commit()
  if new then archive_oldest(record.order_id) end
end
