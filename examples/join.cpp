// Joins orders with their customers, and totals them by region.
#include <weir/weir.h>

#include <chrono>

namespace {

struct Order {
  long id;
  long customer;
  long amount;
  std::chrono::year_month_day day;
};

struct Customer {
  long customer;
  weir::Text name;
  weir::Text region;
  long balance;
};

struct Total {
  long orders;
  long amount;
};

}  // namespace

int main(int argc, char** argv) {
  std::string orders_path;
  std::string customers_path;
  std::string output;
  const weir::Program program{
      "Writes region,orders,amount for each region.",
      {weir::required_flag("--input", orders_path, "CSV rows of id,customer,amount,day"),
       weir::required_flag("--input2", customers_path, "CSV rows of customer,name,region,balance"),
       weir::required_flag("--output", output, "A new folder for the totals")}};

  return weir::main(argc, argv, program, [&](weir::Context& ctx) {
    auto amounts = ctx.csv_file<Order>(orders_path).map([](const Order& o) { return std::pair(o.customer, o.amount); });
    auto regions =
        ctx.csv_file<Customer>(customers_path).map([](const Customer& c) { return std::pair(c.customer, c.region); });
    amounts.join(regions)
        .map([](const auto& row) { return std::pair(row.second.second, Total{1, row.second.first}); })
        .reduce_by_key([](Total a, Total b) { return Total{a.orders + b.orders, a.amount + b.amount}; })
        .write_csv(output);
  });
}
