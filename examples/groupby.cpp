// Summarises the values of each key.
#include <weir/weir.h>

namespace {

struct Summary {
  long count;
  long sum;
  long min;
  long max;
};

}  // namespace

int main(int argc, char** argv) {
  std::string input;
  std::string output;
  const weir::Program program{"Writes key,count,sum,min,max for each key of the input.",
                              {weir::required_flag("--input", input, "CSV rows of key,value"),
                               weir::required_flag("--output", output, "A new folder for the summaries")}};

  return weir::main(argc, argv, program, [&](weir::Context& ctx) {
    ctx.csv_file<std::pair<long, long>>(input)
        .map_values([](long value) { return Summary{1, value, value, value}; })
        .reduce_by_key([](Summary a, Summary b) {
          return Summary{a.count + b.count, a.sum + b.sum, std::min(a.min, b.min), std::max(a.max, b.max)};
        })
        .write_csv(output);
  });
}
