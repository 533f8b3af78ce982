-- Stores the order, and asks for its payment. A redelivery asks for it again.
function handle(record)
  db.insert_if_absent("orders", record.order_id, {status = "PLACED"})
  produce("payment-commands", record)
end
