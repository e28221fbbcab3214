find_package(Threads REQUIRED)
find_package(hwy REQUIRED)
find_package(simdjson REQUIRED)
find_package(RocksDB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(weir_lz4 REQUIRED IMPORTED_TARGET GLOBAL liblz4)

# Header-only and private, so a project that links Weir does not need them.
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.h)

add_library(weir STATIC ${sources})
add_library(weir::weir ALIAS weir)
target_sources(weir PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include FILES ${headers})
target_compile_features(weir PUBLIC cxx_std_23)
target_include_directories(weir PRIVATE . ${XXHASH_INCLUDE_DIR})
target_link_libraries(weir PRIVATE
  Threads::Threads hwy::hwy simdjson::simdjson PkgConfig::weir_lz4 RocksDB::rocksdb
  $<BUILD_LOCAL_INTERFACE:CLI11::CLI11> $<BUILD_LOCAL_INTERFACE:nlohmann_json::nlohmann_json>)
set_target_properties(weir PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(weir PRIVATE -fno-semantic-interposition)
