-- A dispatcher leases up to ten outbox rows for two minutes, and sends them one by one without
-- looking at the lease again. If that takes longer than the lease, another process leases the rest.
local LEASE = millis("2m")
function handle(record)
  db.insert_if_absent("outbox", record.order_id, {done = false, owner = "", lease = 0})
end
every("5s", function()
  local me, mine = new_id(), {}
  for _, id in ipairs(db.scan("outbox", {where = {done = false}})) do
    local row = db.select("outbox", id)
    if #mine < 10 and row.lease <= now()
        and db.update("outbox", id, {owner = me, lease = now() + LEASE},
                      {where = {owner = row.owner, done = false}}) then
      mine[#mine + 1] = id
    end
  end
  for _, id in ipairs(mine) do
    effect("webhook", order(id))
    db.update("outbox", id, {done = true}, {where = {owner = me}})
  end
end)
