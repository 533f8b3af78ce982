-- A correct handler, whose invariant runs at the end of every run.
function handle(r)
  local tx = db.begin{lock_timeout = "5s", idle_timeout = "60s"}
  if tx:insert_if_absent("inbox", r.order_id, {amount = r.amount}) then charge(r, tx) end
  tx:commit()
end
invariant("the row has the amount", function(orders)
  for _, o in ipairs(orders) do
    if (db.select("inbox", o.order_id) or {}).amount ~= o.amount then return false end
  end
  return true
end)
