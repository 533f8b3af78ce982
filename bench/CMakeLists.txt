find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(idemsim_bench ${sources})
target_link_libraries(idemsim_bench PRIVATE idemsim_allocator idemsim_cli Boost::program_options benchmark::benchmark)
