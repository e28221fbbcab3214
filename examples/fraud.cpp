// Flags a card that pays a tiny amount and then, within a minute, a large one. A timer forgets the tiny payment.
#include <weir/weir.h>

using namespace std::chrono_literals;

namespace {

struct Payment {
  weir::Text card;
  long cents;
  weir::Timestamp time;
};

/// When the card's last payment, if it was tiny, stops being suspicious.
using Suspicion = std::optional<weir::Timestamp>;
using Alerts = weir::KeyedEmitter<weir::Text, Payment>;

void on_payment(const Payment& payment, Suspicion& until, Alerts& alerts) {
  if (until) {
    // The watermark, and so the timer, lags behind the records.
    if (payment.cents > 50'000 && payment.time <= *until) alerts(payment);
    alerts.delete_timer(*until);
    until.reset();
  }
  if (payment.cents < 100) alerts.set_timer(until.emplace(payment.time + 1min));
}

}  // namespace

int main(int argc, char** argv) {
  std::string input;
  const weir::Program program{"Prints each large payment that follows a tiny one within a minute.",
                              {weir::required_flag("--input", input, "CSV rows of card,cents,time, in order of time")}};

  return weir::main(argc, argv, program, [&](weir::Context& ctx) {
    ctx.csv_stream<Payment>(input)
        .parallelism(1)  // One reader keeps each card's payments in order.
        .with_event_time(&Payment::time, 0s, weir::Late::fail)
        .key_by(&Payment::card)
        .process<Payment, Suspicion>(on_payment, [](weir::Timer, Suspicion& until, Alerts&) { until.reset(); })
        .print();
    ctx.execute("Fraud detection");
  });
}
