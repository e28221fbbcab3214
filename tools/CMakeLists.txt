find_package(nlohmann_json REQUIRED)

add_executable(weir-conformance conformance/main.cpp conformance/flink.cpp conformance/flink_keyed.cpp
                                conformance/flink_windows.cpp conformance/flink_joins.cpp conformance/spark.cpp
                                conformance/spark_actions.cpp conformance/spark_by_key.cpp
                                conformance/spark_joins.cpp conformance/spark_narrow.cpp)
target_link_libraries(weir-conformance PRIVATE weir::weir nlohmann_json::nlohmann_json)
add_dependencies(programs weir-conformance)

find_package(CLI11 REQUIRED)
add_executable(weir_command weir/main.cpp weir/state.cpp)
set_target_properties(weir_command PROPERTIES OUTPUT_NAME weir)
target_include_directories(weir_command PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(weir_command PRIVATE weir::weir CLI11::CLI11)
add_dependencies(programs weir_command)
install(TARGETS weir_command OPTIONAL)
