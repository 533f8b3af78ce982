# Sources are compiled in batches. Most of a file's cost is in parsing Asio, JSON and GoogleTest and
# in instantiating the same templates, which a batch does once. Names in unnamed namespaces must
# therefore differ within a target.

# One batch for each library costs the least CPU time, but needs 3 GB for each compiler and keeps
# only a few cores busy. A developer's batches are small, so that an edit is quick to build.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
cmake_host_system_information(RESULT megabytes QUERY TOTAL_PHYSICAL_MEMORY)
if(EXISTS /sys/fs/cgroup/memory.max)
  # A container may have less memory than its machine.
  file(STRINGS /sys/fs/cgroup/memory.max limit REGEX "^[0-9]+$")
  if(limit)
    math(EXPR megabytes "${limit} / 1048576")
  endif()
endif()
set(batch_size ${IDEMSIM_BATCH_SIZE})
if(NOT batch_size)
  set(batch_size library)
  if(IDEMSIM_DEVELOPER OR cores GREATER 4 OR megabytes LESS 7000)
    set(batch_size 36)
  endif()
endif()
string(COMPARE EQUAL ${batch_size} library batch_is_a_library)

# Adds the sources to the target, in batches of equal size that are named after the calling folder.
function(idemsim_add_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  if(batch_size EQUAL 1)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(MAKE_C_IDENTIFIER ${folder} folder)
  list(LENGTH ARGN count)
  set(position 0)
  foreach(source IN LISTS ARGN)
    # Clang's analyser looks into included sources only if the batch's name has "UnifiedSource" in it.
    set(batch UnifiedSource)
    if(NOT batch_is_a_library)
      math(EXPR number "${position} * ((${count} + ${batch_size} - 1) / ${batch_size}) / ${count}")
      string(APPEND batch _${folder}_${number})
    endif()
    math(EXPR position "${position} + 1")
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${batch})
  endforeach()
endfunction()

# Adds every source in the calling folder to the target, and links the target to what follows.
function(idemsim_add_folder target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  # A subfolder that has a CMakeLists.txt adds its own sources.
  file(GLOB others */CMakeLists.txt)
  foreach(other IN LISTS others)
    cmake_path(REPLACE_FILENAME other *.cpp)
    file(GLOB its_sources ${other})
    list(REMOVE_ITEM sources ${its_sources})
  endforeach()
  idemsim_add_sources(${target} ${sources})
  if(ARGN)
    target_link_libraries(${target} ${ARGN})
  endif()
endfunction()

# For code in which a run spends next to no time.
function(idemsim_optimise_lightly target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  # At that level g++ cannot tell that an empty optional or variant is never read.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endfunction()
