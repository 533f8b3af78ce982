idemsim_add_folder(idemsim_sdk PRIVATE yaml-cpp)
