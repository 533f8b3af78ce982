idemsim_library(studies PUBLIC idemsim_sdk)
idemsim_embed(idemsim_studies studies exercise_handlers
  lessons/exercises/check-then-insert.lua lessons/exercises/claim-and-forget.lua lessons/exercises/swallow-errors.lua)
target_compile_definitions(idemsim_studies PUBLIC IDEMSIM_VERSION="${PROJECT_VERSION}")
