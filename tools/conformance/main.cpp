// Reads conformance cases, one to a line, from standard input, and prints {"name", "got"} for each.
#include <weir/context.h>
#include <weir/main.h>

#include <fstream>
#include <iostream>

#include "answers.h"

namespace conformance {
namespace {

Json answer(const Json& question, const weir::Options& options) {
  const std::string kind = question.at("kind");
  if (kind == "spark-stages" || kind == "spark-results") return answer_spark(kind, question.at("program"), options);
  if (kind == "flink-graphs" || kind == "flink-time") return answer_flink(kind, question.at("program"), options);
  throw std::invalid_argument("unknown kind of case " + kind);
}

}  // namespace
}  // namespace conformance

int main(int argc, char** argv) {
  using conformance::Json;
  std::string input;
  const weir::Program program{"Answers conformance cases, one to a line, through Weir's public API.",
                              {weir::optional_flag("--input", input, "A file of cases, instead of standard input")}};
  return weir::main(argc, argv, program, [&](weir::Context& ctx) {
    std::ifstream file(input);
    if (!input.empty() && !file) throw std::runtime_error("cannot open " + input);
    std::istream& cases = input.empty() ? std::cin : file;
    for (std::string line; std::getline(cases, line);) {
      const Json question = Json::parse(line);
      std::cout << Json{{"name", question.at("name")}, {"got", conformance::answer(question, ctx.options())}} << '\n';
    }
  });
}
