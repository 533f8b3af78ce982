# Each folder is a layer. scripts/check-layers checks what they include.
add_subdirectory(spec)
add_subdirectory(format)
add_subdirectory(config)
add_subdirectory(engine)
add_subdirectory(search)
add_subdirectory(campaign)
