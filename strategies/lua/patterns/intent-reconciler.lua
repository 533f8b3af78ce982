-- A payment intent with a reconciler. The listener records the intent, tries the charge once, and
-- acknowledges either way, so a gateway that is down blocks no partition. A background job then
-- settles each intent that is still PENDING.
local function settle(record, key)
  local charged, err = pcall(charge, record, key)
  if charged or err.kind == "declined" then
    db.update("intents", record.order_id, {status = charged and "PAID" or "DECLINED"})
  end
  return err
end

function handle(record)
  local id = record.order_id
  if db.insert_if_absent("intents", id, {status = "PENDING", try = 1}) then
    settle(record, id .. "-1")
  end
end

every("1m", function()
  for _, id in ipairs(db.scan("intents", {where = {status = "PENDING"}})) do
    local record = order(id)
    local try = db.select("intents", id).try
    -- The gateway forgets its keys, but never its charges.
    if gateway.find(record) > 0 then
      db.update("intents", id, {status = "PAID"})
    else
      local err = settle(record, id .. "-" .. try)
      -- Every retry with this key would get the same HTTP 500, so the next run takes a new key. It
      -- first looks for a charge that the failed request may have made.
      if err and err.kind == "server-error" then
        db.update("intents", id, {try = try + 1}, {where = {try = try}})
      end
    end
  end
end)
