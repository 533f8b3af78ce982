function handle(record)
  local ok, err = pcall(charge, record, new_id())
  if not ok then print("the card was declined", err) end
end
