find_package(Threads REQUIRED)
idemsim_library(base PUBLIC idemsim_api fmt::fmt Threads::Threads)
