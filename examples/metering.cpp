// A job inside a service: request handlers push usage, and each tenant's total comes back by callback every second.
#include <weir/weir.h>

#include <thread>

using namespace std::chrono_literals;

namespace {

struct Usage {
  std::string tenant;
  long bytes;
};

class Meter {
 public:
  explicit Meter(std::function<void(const Usage&)> bill) : job_(start(std::move(bill))) {}

  /// From any thread. It waits if the job has fallen behind; `try_push` would not.
  void record(Usage usage) const { inlet_.push(std::move(usage)); }

  /// Bills what is left, and returns how many requests there were.
  std::uint64_t shut_down() {
    job_.stop();
    job_.wait();
    return job_.metrics()["Totals"].records_in;
  }

 private:
  weir::JobHandle start(std::function<void(const Usage&)> bill) {
    ctx_.from_inlet(inlet_)
        .key_by(&Usage::tenant)
        .window(weir::tumbling(1s).in_processing_time())
        .reduce(weir::mergeable([](Usage& total, const Usage& more) { total.bytes += more.bytes; }))
        .name("Totals")
        .sink(std::move(bill));
    return ctx_.start("Metering");
  }

  weir::Context ctx_;
  weir::Inlet<Usage> inlet_;
  weir::JobHandle job_;
};

}  // namespace

int main() try {
  Meter meter([](const Usage& total) { weir::print_line(total); });
  {
    std::vector<std::jthread> handlers;
    for (const char* tenant : {"north", "south", "east"}) {
      handlers.emplace_back([&meter, tenant] {
        for (long request = 0; request < 100'000; ++request) meter.record({tenant, 10});
      });
    }
  }
  weir::print_line(std::to_string(meter.shut_down()) + " requests");
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
