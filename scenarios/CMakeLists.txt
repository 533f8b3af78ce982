# The main scenarios, in the order in which `list` and `compare` show them. Those in the folders
# below are built in too.
set(names
  baseline scale-out-before-commit scale-out-with-defaults crash-after-charge crash-before-charge
  commit-timeout slow-batch zombie-consumer gateway-timeout redis-outage redis-data-loss ttl-expiry
  manual-replay producer-resend poison-pill)
list(TRANSFORM names APPEND .json OUTPUT_VARIABLE paths)
file(GLOB further CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.json)

idemsim_add_folder(idemsim_simulator)
idemsim_embed(idemsim_simulator scenarios embedded ${paths} ${further})
