idemsim_add_folder(idemsim_simulator PRIVATE ${LUA_LIBRARIES})
target_include_directories(idemsim_simulator SYSTEM PRIVATE ${LUA_INCLUDE_DIR})

file(GLOB recipes CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} lua/recipes/*.lua)
idemsim_embed(idemsim_simulator strategies::lua recipes ${recipes})
file(GLOB patterns CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} lua/patterns/*.lua)
idemsim_embed(idemsim_simulator strategies::lua patterns ${patterns})
idemsim_embed(idemsim_simulator strategies::lua safe_handlers
  ../examples/handlers/safe-gateway-charge.lua ../examples/handlers/safe-database-charge.lua)
