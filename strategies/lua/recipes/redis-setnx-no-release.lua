-- Marks the event as processed, and then processes it.
function handle(record)
  if redis.set_nx("processed_events:" .. record.event_id, "1", "1h") then
    charge(record)
  end
end
