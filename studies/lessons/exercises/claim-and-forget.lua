function handle(record)
  if not redis.set_nx("paid:" .. record.event_id, "1", "24h") then return end
  charge(record)
end
