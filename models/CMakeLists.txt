idemsim_add_folder(idemsim_simulator PRIVATE SQLite::SQLite3)
