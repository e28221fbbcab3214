include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(hwy)
find_dependency(simdjson)
find_dependency(RocksDB)
find_dependency(PkgConfig)
pkg_check_modules(weir_lz4 REQUIRED IMPORTED_TARGET liblz4)

include(${CMAKE_CURRENT_LIST_DIR}/weir-targets.cmake)
