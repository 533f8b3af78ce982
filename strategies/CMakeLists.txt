idemsim_library(strategies PUBLIC idemsim_api)
