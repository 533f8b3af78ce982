idemsim_library(sdk PUBLIC idemsim_reports)
add_library(idemsim::idemsim ALIAS idemsim_sdk)
