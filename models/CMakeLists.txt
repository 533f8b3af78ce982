idemsim_library(models PUBLIC idemsim_sim PRIVATE SQLite::SQLite3)
