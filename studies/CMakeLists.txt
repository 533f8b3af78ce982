idemsim_library(studies PUBLIC idemsim_story)
idemsim_embed(idemsim_studies studies exercise_handlers
  lessons/exercises/check-then-insert.lua lessons/exercises/claim-and-forget.lua
  lessons/exercises/swallow-errors.lua)
