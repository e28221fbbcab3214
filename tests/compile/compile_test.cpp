#include "support/helpers.h"
#include "support/process.h"

// What a user's compiler and build system make of Weir.
namespace weir::test {
namespace {

Outcome compile(const std::string& source, const std::vector<std::string>& flags) {
  std::vector<std::string> command{WEIR_COMPILER, "-std=c++23", "-I" WEIR_SOURCE_DIR "/include", source};
  command.append_range(flags);
  return run(command);
}

TEST(Compile, EachMistakeIsOneErrorThatSaysWhatToDo) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"ctx.from_collection({1}).key_by([](const int& n) { return &n; }).print();", "Weir cannot encode this type"},
      {"ctx.parallelize({1}).map([](int) { return std::pair<void*, int>(); }).reduce_by_key(std::plus{}).partitions();",
       "Weir cannot encode this type"},
      {"struct Row { std::string_view text; }; ctx.parallelize({Row{}}).collect();", "Weir cannot encode this type"},
      {"ctx.parallelize({1}).map([](const std::string& s) { return s; }).partitions();", "map needs a function"},
      {"ctx.parallelize({1}).flat_map([](int n) { return n; }).partitions();", "flat_map needs a function"},
      {"ctx.parallelize({1}).reduce_by_key(std::plus{}).partitions();", "needs a Dataset of std::pair"},
      {"ctx.from_collection({1}).map(weir::with_state<int>([](int n, int&) { return n; }));",
       "call key_by just before"},
      {"ctx.from_collection({1L}).with_event_time([](long n) { return n; }, {}, weir::Late::drop);",
       "weir::from_millis"},
      {"ctx.from_collection({1}).window_all(weir::counting(2)).process([](int n) { return n; });",
       "a window's last function takes"},
      {"ctx.from_collection({1}).key_by(std::identity{}).process<int, long>([](int, auto&) {});",
       "process needs functions"},
      {"ctx.from_collection({1}).key_by(std::identity{}).map(weir::with_state<int>([](int, int s) { return ++s; }));",
       "by reference"},
      {"struct T { weir::Verdict on_record(int, weir::TriggerContext&); weir::Verdict on_timer(int); }; auto w = "
       "ctx.from_collection({1}).window_all(weir::global_window()).trigger(T{});",
       "a trigger has"},
      {"using S = std::optional<weir::ListState<int>>; "
       "ctx.from_collection({1}).key_by(std::identity{}).map(weir::with_state<S>([](int n, S&) { return n; }));",
       "must be fields"},
      {"ctx.from_collection({1}).sink([p = std::make_unique<int>()](int) {});", "weir::per_task"},
  };
  const TempFolder folder;
  for (const auto& [code, advice] : mistakes) {
    const std::string source =
        folder.write("job.cpp", "#include <weir/context.h>\nvoid job(weir::Context& ctx) {" + code + "}");
    std::vector<std::string> errors = lines_of(compile(source, {"-fsyntax-only"}).err);
    std::erase_if(errors, [](const std::string& line) { return !line.contains("error:"); });
    EXPECT_THAT(errors, ElementsAre(HasSubstr(advice))) << code;
  }
}

TEST(Compile, ATenOperatorJobTakesUnderTenSeconds) {
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  // Processor time, and the best of up to three, since a machine's other work only ever adds to it.
  double least = 10;
  for (int tries = 0; tries < 3 && least >= 10; ++tries) {
    const Outcome outcome =
        compile(WEIR_SOURCE_DIR "/tests/compile/ten_operators.cpp", {"-O2", "-c", "-o", "/dev/null"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const double taken = seconds(outcome.usage.ru_utime) + seconds(outcome.usage.ru_stime);
    std::printf("compiled in %.1f s\n", taken);
    least = std::min(least, taken);
  }
  EXPECT_LT(least, 10);
}

TEST(Install, AnotherProjectFindsThePackageAndRunsAJob) {
  const TempFolder folder;
  const std::vector<std::vector<std::string>> commands{
      {WEIR_CMAKE, "--install", WEIR_BUILD_DIR, "--prefix", folder / "prefix"},
      {WEIR_CMAKE, "-S", WEIR_SOURCE_DIR "/examples", "-B", folder / "build", "-GNinja",
       "-DCMAKE_CXX_COMPILER=" WEIR_COMPILER, "-DCMAKE_PREFIX_PATH=" + folder / "prefix"},
      {WEIR_CMAKE, "--build", folder / "build", "--target", "wordcount"},
      {folder / "build/wordcount", "--input", folder.write("in.txt", "to be or not to be"), "--output",
       folder / "out"}};
  for (const auto& command : commands) {
    const Outcome outcome = run(command);
    ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }
  EXPECT_THAT(sorted(part_lines(folder / "out")), ElementsAre("be,2", "not,1", "or,1", "to,2"));
}

}  // namespace
}  // namespace weir::test
