// Labels orders by rules that every subtask holds. Rules from a file load first; those from a socket apply as they
// come.
#include <weir/weir.h>

#include <map>

namespace {

struct Order {
  long id;
  weir::Text country;
  long cents;
};

/// Orders from the country that reach the amount get the label. A later rule for a country replaces an earlier one.
struct Rule {
  weir::Text country;
  long cents;
  weir::Text label;
};

using Rules = std::map<weir::Text, Rule>;

void add_rule(const Rule& rule, Rules& rules) { rules.insert_or_assign(rule.country, rule); }

std::pair<long, weir::Text> label(const Order& order, const Rules& rules) {
  const auto rule = rules.find(order.country);
  return {order.id, rule != rules.end() && order.cents >= rule->second.cents ? rule->second.label : "ordinary"};
}

/// From a line such as "DE 10000 review".
Rule parse_rule(std::string_view line) {
  std::vector<std::string> parts;
  for (const std::string_view word : weir::words(line)) parts.emplace_back(word);
  if (parts.size() != 3) throw std::runtime_error("a rule is a country, an amount and a label");
  return {parts[0], std::stol(parts[1]), parts[2]};
}

}  // namespace

int main(int argc, char** argv) {
  std::string input;
  std::string rules;
  int port = 0;
  const weir::Program program{"Prints (id,label) for each order.",
                              {weir::required_flag("--input", input, "CSV rows of id,country,cents"),
                               weir::optional_flag("--rules", rules, "A file of lines such as: DE 10000 review"),
                               weir::optional_flag("--port", port, "A local port that serves such lines, instead")}};

  return weir::main(argc, argv, program, [&](weir::Context& ctx) {
    if (rules.empty() == (port == 0)) throw std::runtime_error("give one of --rules and --port");
    auto orders = ctx.csv_stream<Order>(input);
    auto informed = port ? orders.with_broadcast<Rules>(ctx.socket_stream("localhost", port, parse_rule), add_rule)
                         : orders.with_side_input<Rules>(
                               ctx.text_stream(rules).parallelism(1).map(parse_rule).parallelism(1), add_rule);
    informed.map(label).print();
    ctx.execute("Enrichment");
  });
}
