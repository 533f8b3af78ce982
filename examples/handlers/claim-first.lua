-- The event is marked as processed before the work, so every redelivery after a failure is skipped.
-- After https://github.com/KanishJebaMathewM/Truxify/issues/11192
function handle(record)
  if db.insert_if_absent("processed_events", record.event_id) then
    charge(record)
  end
end
