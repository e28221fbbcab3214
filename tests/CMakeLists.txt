find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
include(GoogleTest)

add_library(test_support STATIC support/events.cpp support/helpers.cpp support/killing.cpp support/process.cpp
                                support/recovery.cpp support/simulated_disk.cpp)
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_support PUBLIC weir::weir GTest::gmock GTest::gtest_main nlohmann_json::nlohmann_json)
target_compile_definitions(test_support PUBLIC
  WEIR_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WEIR_PROGRAMS_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

foreach(program stuck ticker)
  add_executable(${program} programs/${program}.cpp)
  target_link_libraries(${program} PRIVATE weir::weir)
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
list(FILTER sources EXCLUDE REGEX /compile/[^/]*$)
if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  # These work on one thread, or add no use of threads to that of the others.
  list(FILTER sources EXCLUDE REGEX "/tests/(base|codec|plan)/|/(conformance|depth|explain|timer_queue|window|window_model)_test")
  set(programs_under_test example_programs weir_command)
else()
  set(programs_under_test programs)
endif()
add_executable(weir_tests ${sources})
target_link_libraries(weir_tests PRIVATE test_support)
add_dependencies(weir_tests ${programs_under_test} stuck ticker)
gtest_discover_tests(weir_tests DISCOVERY_MODE PRE_TEST)

# Not in the build that clang-tidy reads, since it cannot use GCC's.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Release")
  target_precompile_headers(weir_tests PRIVATE <gmock/gmock.h> <chrono> <filesystem> <format> <future> <random> <ranges>)
endif()

# These run the compiler, which no sanitizer would tell anything about.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  add_executable(ten_operators compile/ten_operators.cpp)
  target_link_libraries(ten_operators PRIVATE weir::weir)

  add_executable(compile_tests compile/compile_test.cpp)
  target_link_libraries(compile_tests PRIVATE test_support)
  target_compile_definitions(compile_tests PRIVATE
    WEIR_COMPILER="${CMAKE_CXX_COMPILER}" WEIR_CMAKE="${CMAKE_COMMAND}" WEIR_BUILD_DIR="${PROJECT_BINARY_DIR}")
  gtest_discover_tests(compile_tests DISCOVERY_MODE PRE_TEST PROPERTIES RUN_SERIAL TRUE)
endif()
