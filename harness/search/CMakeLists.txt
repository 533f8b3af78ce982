idemsim_library(search PUBLIC idemsim_engine)
