-- "Poison-pill protection" that swallows a database outage: a catch-all logs and returns, which
-- acknowledges the record. After https://github.com/JiRaska/open-bank-oss/pull/5699
local function process(record)
  local tx = db.begin()
  if tx:insert_if_absent("inbox", record.order_id) then
    charge(record, tx)
  end
  tx:commit()
end

function handle(record)
  local ok, err = pcall(process, record)
  if not ok then print("skipping a bad message:", err) end
end
