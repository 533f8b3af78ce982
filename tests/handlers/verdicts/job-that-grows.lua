millis("30d") -- A time limit, for which the job is played on.
function handle(record) charge(record, record.order_id) end
every("1s", function() db.insert("job_runs", new_id(), {note = string.rep("x", 900)}) end)
