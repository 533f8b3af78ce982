-- Claims the order in Redis, but treats the order as new if Redis fails.
function handle(record)
  local key = "idemp:payment:" .. record.order_id
  local reached, won = pcall(redis.set_nx, key, "PROCESSING", "24h")
  if reached and not won then return end

  local ok, err = pcall(charge, record)
  if not ok then
    pcall(redis.del, key)
    error(err)
  end
  pcall(redis.set, key, "COMPLETED", "24h")
end
