#include <cstdlib>
#include <filesystem>

#include "base/strings.h"
#include "support/recovery.h"

// tests/checkpoints/fixtures holds what each format version wrote for this job. Those files never change, and nor may
// what the job keeps. To add a version's, run this test with WEIR_NEW_FIXTURE set to the name of its folder.

namespace weir::test {
namespace {

using detail::concat;
namespace fs = std::filesystem;

struct Account {
  long total = 0;
  ValueState<std::string> name;
  ListState<long> history;
  MapState<long, double> latest;
};

struct EveryTenth {
  Verdict on_record(long, TriggerContext& context) {
    context.set_timer(from_millis(5000));
    return ++seen % 10 == 0 ? Verdict::fire : Verdict::wait;
  }

  Verdict on_timer(Timer, TriggerContext&) { return Verdict::wait; }
  long seen = 0;
};

struct Tally {
  void operator()(long) { ++seen; }
  void close() const { *total += seen; }
  long snapshot() const { return seen; }
  void restore(const std::vector<long>& counts) { seen = std::ranges::fold_left(counts, 0L, std::plus{}); }
  std::atomic<long>* total;
  long seen = 0;
};

class Fixtures : public Recovery {
 protected:
  Fixtures() {
    count = 600;
    std::string text;
    for (const long number : count_to(20)) text += concat("line ", number, '\n');
    folder.write("lines", text);
  }

  /// Has every kind of state, and gives the same rows in any order of arrival.
  Build job = [this](Context& ctx, Stream<long> numbers) {
    using Out = KeyedEmitter<std::string, std::string>;
    const auto keyed = numbers.key_by([](long number) { return number % 3; });
    const auto row = [](long key, Window window, long sum) {
      return concat(key, ' ', to_millis(window.end), ' ', sum);
    };
    const auto tally = [](long n, long) { return n + 1; };
    const auto ask = [this](long number, const Reply<std::string>& reply) {
      if (answers) reply(concat("answer ", number));
    };
    const auto note = [](long number, Account& account, const long&, Out& out) {
      account.total += number;
      account.name.set(out.key());
      account.history.add(number);
      account.latest.set(number % 100, std::max(account.latest.value_or(number % 100, 0), static_cast<double>(number)));
      out.set_timer(from_millis(5000));
    };
    const auto report = [](Timer, Account& account, const long& sum, Out& out) {
      out(concat(*account.name, ' ', account.total, ' ', account.history.size(), ' ', account.latest.size(), ' ', sum));
    };

    numbers.sink(Tally{&tallied}).uid("own");
    union_of<std::string>(
        {ctx.text_stream(folder / "lines").uid("file").map([](std::string_view line) { return std::string(line); }),
         ctx.from_collection({std::string("one")}).uid("collection"),
         keyed.map(with_state<long>([](long number, long& seen) { return concat(number % 3, " has ", ++seen); }))
             .uid("map"),
         numbers.map([](long) { return 1L; })
             .key_by(std::identity{})
             .reduce(std::plus{})
             .uid("reduce")
             .map(to_string<long>),
         keyed.window(sliding(200ms, 50ms)).aggregate(0L, std::plus{}, std::plus{}, row).uid("slices"),
         keyed.window(sessions(10ms)).fold(0L, std::plus{}, row).uid("sessions"),
         keyed.window(global_window()).trigger(EveryTenth{}).fold(0L, tally, row).uid("trigger"),
         keyed.interval_join(keyed, 90ms, 90ms).process([](long a, long b) { return concat(a, '+', b); }).uid("join"),
         numbers.filter([](long number) { return number % 100 == 0; })
             .async_map<std::string>(ask, {.timeout = 1h})
             .uid("async"),
         numbers.key_by([](long number) { return concat("account ", number % 3); })
             .with_broadcast<long>(numbers, [](long number, long& sum) { sum += number; })
             .process<std::string, Account>(note, report)
             .uid("process")})
        .write_text(out, {.size = 4000})
        .uid("files");
  };

  void write_fixture(const fs::path& to) {
    answers = false;
    Tap tap(count);
    {
      Context ctx(options);
      job(ctx, tap.attach(ctx));
      JobHandle running = ctx.start();
      for (const long limit : {280, 290, 300}) {
        tap.open_to(limit);
        tap.await();
        await_checkpoint(running);
      }
      crash(running);
    }
    fs::create_directories(to);
    fs::copy(options.checkpoint.dir, to / "checkpoints");
    fs::copy(out, to / "checkpoints-output", fs::copy_options::recursive);
    fs::copy(save_at(job, 400), to / "savepoint");
    fs::copy(out, to / "savepoint-output");
  }

  bool answers = true;
  std::atomic<long> tallied = 0;
};

TEST_F(Fixtures, EveryVersionIsRestored) {
  const fs::path all = WEIR_SOURCE_DIR "/tests/checkpoints/fixtures";
  if (const char* name = std::getenv("WEIR_NEW_FIXTURE")) return write_fixture(all / name);
  options = {.parallelism = 3};
  finish(job);
  const Lines expected = output();

  int restored = 0;
  for (const fs::directory_entry& version : fs::directory_iterator(all)) {
    for (const std::string kind : {"checkpoints", "savepoint"}) {
      SCOPED_TRACE(version.path() / kind);
      const std::string copy = folder / concat(++restored);
      out = copy + "-output";
      fs::copy(version.path() / kind, copy);
      fs::copy(version.path() / (kind + "-output"), out, fs::copy_options::recursive);
      options.checkpoint.dir = kind == "checkpoints" ? copy : "";
      options.restore.path = kind == "savepoint" ? copy : "";
      tallied = 0;
      EXPECT_LE(finish(job)["Custom"].records_out, 300);
      EXPECT_EQ(output(), expected);
      EXPECT_EQ(tallied, count);
    }
  }
  EXPECT_GE(restored, 2);
}

}  // namespace
}  // namespace weir::test
