-- Under a Redis lock: read the status from a replica, settle, write the status, and unlock.
function handle(record)
  local lock, me = "lock:" .. record.order_id, new_id()
  if not redis.set_nx(lock, me, "5m") then return retry_later("1s") end
  local ok, err = pcall(function()
    if db.replica.select("settled", record.order_id) then return end
    local tx = db.begin{lock_timeout = "5s", idle_timeout = "60s"}
    charge(record, tx)
    tx:insert_if_absent("settled", record.order_id)
    tx:commit()
  end)
  redis.del_if(lock, me)
  if not ok then error(err) end
end
