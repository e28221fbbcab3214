#pragma once

#include <weir/options.h>

#include <nlohmann/json.hpp>
#include <string>

namespace conformance {

using Json = nlohmann::json;

Json answer_spark(const std::string& kind, const Json& program, weir::Options options);
Json answer_flink(const std::string& kind, const Json& program, weir::Options options);

}  // namespace conformance
