-- A listener that passes `idemsim verify` when the charge is a row in its own database.
--
-- The inbox row and the charge commit in one transaction, so either both exist or neither does. The
-- two timeouts keep a frozen consumer's row lock from blocking the consumer that takes over.
settings{
  charge = "database",
  -- A DefaultErrorHandler with an ExponentialBackOff and a DeadLetterPublishingRecoverer.
  client = {max_attempts = "unlimited", backoff = "1s", backoff_multiplier = 2, backoff_max = "60s",
            on_exhausted = "dead-letter"},
  consumer = {["auto.offset.reset"] = "earliest"}, -- So that a new partition is read whole.
  database = {timeout = "30s"}, -- The driver's socketTimeout.
}

function handle(record)
  local tx = db.begin{lock_timeout = "5s", idle_timeout = "60s"}
  if tx:insert_if_absent("inbox", record.order_id) then
    charge(record, tx)
  end
  tx:commit()
end
