-- The lock expires, so a crash loses no order. A consumer whose lock has expired can still charge.
function handle(record)
  local key = "idemp:payment:" .. record.order_id
  local token = new_id()
  if not redis.set_nx(key, token, "30s") then
    -- The holder is this very attempt if the client sent its SET twice.
    local holder = redis.get(key)
    if holder == "COMPLETED" then return end
    if holder ~= token then return retry_later("1s") end
  end

  local ok, err = pcall(charge, record)
  if not ok then
    pcall(redis.del_if, key, token)
    error(err)
  end
  pcall(redis.set, key, "COMPLETED", "24h")
end
