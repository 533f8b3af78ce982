idemsim_add_folder(idemsim_simulator PUBLIC fmt::fmt Threads::Threads)
