find_package(nlohmann_json REQUIRED)

add_executable(weir-conformance conformance/main.cpp conformance/flink.cpp conformance/flink_keyed.cpp
                                conformance/flink_windows.cpp conformance/flink_joins.cpp conformance/spark.cpp
                                conformance/spark_actions.cpp conformance/spark_by_key.cpp
                                conformance/spark_joins.cpp conformance/spark_narrow.cpp)
target_link_libraries(weir-conformance PRIVATE weir::weir nlohmann_json::nlohmann_json)
add_dependencies(programs weir-conformance)
