-- charge: database
-- Locks the order's row and charges if it is still OPEN. Two caches, one in the process and one in
-- Redis, save work. They are written only after the commit, and may be empty or down.
local paid_here = {}

local function is_cached(record)
  if paid_here[record.order_id] then return true end
  local reached, value = pcall(redis.get, "paid:" .. record.order_id)
  return reached and value == "PAID"
end

local function pay(record)
  local id = record.order_id
  db.insert_if_absent("orders", id, {status = "OPEN"})
  local tx = db.begin{lock_timeout = "5s", idle_timeout = "60s"}
  tx:update("orders", id, {locked_at = now()}) -- Takes the row lock, as SELECT FOR UPDATE would.
  if tx:select("orders", id).status == "OPEN" then
    charge(record, tx)
    tx:update("orders", id, {status = "PAID"})
  end
  tx:commit()
end

function handle(record)
  redis.set_timeout("200ms")
  if is_cached(record) then return end
  pay(record)
  paid_here[record.order_id] = true
  pcall(redis.set, "paid:" .. record.order_id, "PAID", "1h")
end
