idemsim_add_folder(idemsim_sdk)
idemsim_embed(idemsim_sdk studies exercise_handlers
  lessons/exercises/check-then-insert.lua lessons/exercises/claim-and-forget.lua
  lessons/exercises/swallow-errors.lua)
