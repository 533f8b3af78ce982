-- Leaves deduplication to the gateway's Idempotency-Key.
function handle(record)
  charge(record, record.event_id)
end
