-- A status column with a conditional UPDATE. Only the consumer that moves the row from NEW to
-- CHARGING may charge, so no order is charged twice, even without an idempotency key.
--
-- A row that is already CHARGING may or may not have been charged. Skipping it would lose the
-- order, and charging again could repeat the charge, so the order is parked for review.
function handle(record)
  local key = record.order_id
  db.insert_if_absent("payments", key, {status = "NEW"})
  if not db.update("payments", key, {status = "CHARGING"}, {where = {status = "NEW"}}) then
    if db.select("payments", key).status == "CHARGING" then
      return park()
    end
    return
  end

  local charged, err = pcall(charge, record)
  if not charged and err.kind ~= "declined" then
    error(err)
  end
  db.update("payments", key, {status = charged and "PAID" or "DECLINED"})
end
