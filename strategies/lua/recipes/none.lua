-- Charges every record, without checking for duplicates.
function handle(record)
  charge(record)
end
