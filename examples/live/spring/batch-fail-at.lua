-- Describes the Spring consumer's batch listener when it throws BatchListenerFailedException.
function handle_batch(records)
  for index, record in ipairs(records) do
    local charged, err = pcall(charge, record)
    if not charged then
      return fail_at(index, err)
    end
  end
end
