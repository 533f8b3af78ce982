-- The repair of claim-first.lua: a claim has states, and one that is five minutes old is taken
-- over. Nothing stops its first holder, who may only be slow.
-- After https://github.com/KanishJebaMathewM/Truxify/issues/14857
local STALE_AFTER = millis("5m")

function handle(record)
  local key = record.event_id
  if not db.insert_if_absent("events", key, {status = "processing", since = now()}) then
    local row = db.select("events", key)
    if row.status == "completed" then return end
    if row.status == "processing" and now() - row.since < STALE_AFTER then
      return retry_later("10s")
    end
    db.update("events", key, {status = "processing", since = now()})
  end

  local ok, err = pcall(charge, record)
  db.update("events", key, {status = ok and "completed" or "failed"})
  if not ok then error(err) end
end
