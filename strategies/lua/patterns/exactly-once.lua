-- Kafka's exactly-once processing, with an outside charge. Run it with
-- `--set producer.transactional.id=payments`.
--
-- The transaction covers the output record and the offset. It does not cover the gateway, so a
-- transaction that is rolled back and repeated charges the customer again.
function handle(record)
  local charged, err = pcall(charge, record)
  if charged then
    produce("payments-done", record)
  elseif err.kind ~= "declined" then
    error(err)
  end
end
