idemsim_library(story PUBLIC idemsim_harness)
