# The search of a service is built only with `live`.
idemsim_add_folder(idemsim_live)
idemsim_embed(idemsim_live studies search_files world.json)
