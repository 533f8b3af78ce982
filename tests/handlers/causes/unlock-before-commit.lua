-- Every order takes one unit of a shared stock under a Redis lock, which is released too early.
function handle(record)
  if not db.select("stock", "all") then db.insert_if_absent("stock", "all", {used = 0}) end
  local me = new_id()
  if not redis.set_nx("lock:stock", me, "10m") then return retry_later("1s") end
  local tx = db.begin{lock_timeout = "5s", idle_timeout = "60s"}
  local ok, err = pcall(function()
    if tx:insert_if_absent("inbox", record.order_id) then
      local used = tx:select("stock", "all").used
      charge(record, tx)
      tx:update("stock", "all", {used = used + 1})
    end
  end)
  redis.del_if("lock:stock", me)
  if not ok then error(err) end
  tx:commit()
end
invariant("one unit for each order", function(orders)
  return #orders == 0 or db.select("stock", "all").used == #orders
end)
