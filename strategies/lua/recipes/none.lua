-- Charges, with no guard.
function handle(record)
  charge(record)
end
