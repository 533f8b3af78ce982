cmake_minimum_required(VERSION 3.22)
project(librdkafka_consumer LANGUAGES CXX)

find_package(CURL REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(RDKAFKA_CXX_LIBRARY rdkafka++ REQUIRED)

add_executable(librdkafka_consumer consumer.cpp)
target_compile_features(librdkafka_consumer PRIVATE cxx_std_20)
target_link_libraries(librdkafka_consumer
  PRIVATE ${RDKAFKA_CXX_LIBRARY} CURL::libcurl nlohmann_json::nlohmann_json)
