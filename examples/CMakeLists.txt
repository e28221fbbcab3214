cmake_minimum_required(VERSION 4.4)
project(weir_examples LANGUAGES CXX)

if(NOT TARGET weir::weir)
  find_package(weir REQUIRED)
endif()

add_custom_target(example_programs)
foreach(example
    enrichment fraud groupby interval_join join kmeans metering pagerank profiles running_count session
    sessionise socket_wordcount sort stage_cutting top_n window wordcount)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE weir::weir)
  add_dependencies(example_programs ${example})
endforeach()
