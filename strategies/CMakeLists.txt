idemsim_library(strategies PUBLIC idemsim_base PRIVATE ${LUA_LIBRARIES})
target_include_directories(idemsim_strategies SYSTEM PRIVATE ${LUA_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})

file(GLOB recipes CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} lua/recipes/*.lua)
idemsim_embed(idemsim_strategies strategies::lua recipes ${recipes})
file(GLOB patterns CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} lua/patterns/*.lua)
idemsim_embed(idemsim_strategies strategies::lua patterns ${patterns})
idemsim_embed(idemsim_strategies strategies::lua safe_handlers
  ../examples/handlers/safe-gateway-charge.lua ../examples/handlers/safe-database-charge.lua)
