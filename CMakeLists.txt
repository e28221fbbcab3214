cmake_minimum_required(VERSION 4.4)
project(weir VERSION 0.1.0 DESCRIPTION "A dataflow engine for batch and streaming jobs" LANGUAGES CXX)

option(WEIR_BUILD_EXAMPLES "Build the example programs" ${PROJECT_IS_TOP_LEVEL})
option(WEIR_BUILD_TESTS "Build the tests and examples" OFF)
option(WEIR_WARNINGS "Turn on warnings, as errors" OFF)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Weir needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

# Weir has no modules, and scanning for them defeats ccache and clang-tidy.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()
if(WEIR_WARNINGS)
  add_compile_options(-Wall -Wextra -Wpedantic -Werror)
endif()

add_subdirectory(src)
include(cmake/install.cmake)

if(WEIR_BUILD_EXAMPLES OR WEIR_BUILD_TESTS)
  add_subdirectory(examples)
  add_subdirectory(tools)
  add_executable(stream_costs bench/costs/stream_costs.cpp)
  target_link_libraries(stream_costs PRIVATE weir::weir)
endif()
if(WEIR_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
