-- Claims the order in Redis, and frees the claim if anything goes wrong.
local function claim(record)
  local key = "idemp:payment:" .. record.order_id
  if not redis.set_nx(key, "PROCESSING", "24h") then return end

  local ok, err = pcall(function()
    charge(record)
    redis.set(key, "COMPLETED", "24h")
  end)
  if not ok then
    redis.del(key)
    error(err)
  end
end

-- Waits for Redis to come back.
function handle(record)
  local ok, err = pcall(claim, record)
  if ok then return end
  if err.service == "redis" then return retry_later("1s") end
  error(err)
end
