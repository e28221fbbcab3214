#include <chrono>
#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "support/helpers.h"
#include "support/process.h"
#include "support/tcp_server.h"

namespace weir::test {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;

std::vector<std::string> command_for(const TcpServer& server) {
  return {program("socket_wordcount"), "--host", "127.0.0.1", "--port", std::to_string(server.port())};
}

/// The program, connected and past its first line.
struct Connected {
  Connected() {
    server.send("hello\n");
    EXPECT_EQ(process.read_line(), "(hello,1)");
  }

  TcpServer server;
  Process process{command_for(server)};
};

TEST(SocketWordCount, PlansFourNodesAndThreeEdgesWithoutConnecting) {
  const TcpServer refusing(false);
  auto command = command_for(refusing);
  command.emplace_back("--explain=json");
  const json plan = json::parse(run(command).out);
  json nodes;
  for (const json& node : plan["stream"]["nodes"]) {
    nodes.push_back({node["id"], node["name"], node["parallelism"], node["maxParallelism"], node["inEdges"].size(),
                     node["outEdges"].size()});
  }
  EXPECT_EQ(nodes, R"([[1, "Source: source", 1, 128, 0, 1], [2, "FlatMapSplit", 3, 128, 1, 1],
                       [4, "FlatMapCount", 3, 128, 1, 1], [5, "Sink: SinkFunction", 1, 128, 1, 0]])"_json);
  json edges;
  for (const json& edge : plan["stream"]["edges"])
    edges.push_back({edge["source"], edge["target"], edge["partitioner"]});
  EXPECT_EQ(edges, R"([[1, 2, "REBALANCE"], [2, 4, "HASH"], [4, 5, "REBALANCE"]])"_json);
  const json& keyed = plan["stream"]["edges"][1];
  EXPECT_EQ(keyed["id"], "FlatMapSplit-2_FlatMapCount-4_0_HASH_0");
  EXPECT_EQ(keyed["sourceName"], "FlatMapSplit");
  EXPECT_EQ(keyed["targetName"], "FlatMapCount");
  EXPECT_EQ(plan["stream"]["settings"]["runtimeMode"], "STREAMING");

  command.back() = "--explain=trace";
  EXPECT_THAT(run(command).out,
              testing::ContainsRegex(R"(input 2 of 3 is already transformed +alreadyTransformed=\{1, 2\})"));
}

TEST(SocketWordCount, CountsUntidyTextAndEndsWithThePeer) {
  Connected session;
  for (const char* bytes : {"  naïve \t hello\r", "\n\r\n日", "本\xe8\xaa", "\x9e naïve\nhello"})
    session.server.send(bytes);
  session.server.close();
  const Outcome outcome = session.process.wait();
  EXPECT_THAT(sorted(lines_of(outcome.out)),
              ElementsAre("(hello,2)", "(hello,3)", "(naïve,1)", "(naïve,2)", "(日本語,1)"));
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(outcome.status, 0);
}

TEST(SocketWordCount, AnswersEachLineWithinFiveMillisecondsAtTheMedian) {
  Connected session;
  std::vector<std::chrono::duration<double, std::milli>> waits;
  for (int count = 2; count < 300; ++count) {
    const auto sent = std::chrono::steady_clock::now();
    session.server.send("hello\n");
    ASSERT_EQ(session.process.read_line(), "(hello," + std::to_string(count) + ")");
    waits.emplace_back(std::chrono::steady_clock::now() - sent);
    std::this_thread::sleep_for(1ms);
  }
  const double median = sorted(waits)[waits.size() / 2].count();
  std::printf("median latency: %.3f ms\n", median);
  EXPECT_LT(median, 5);
}

TEST(SocketWordCount, NoThreadOfItsOwnRunsWhileItIsIdle) {
  const Connected session;
  const std::string tasks = "/proc/" + std::to_string(session.process.pid()) + "/task/";
  const auto run_times = [&] {
    std::vector<std::string> times;
    for (const std::string& task : names_in(tasks))
      times.push_back(read_file(tasks + task + "/schedstat") + read_file(tasks + task + "/status"));
    return times;
  };
#ifdef __SANITIZE_THREAD__
  constexpr long sanitizer_threads = 1;
#else
  constexpr long sanitizer_threads = 0;
#endif
  EXPECT_TRUE(eventually([&] {
    const auto before = run_times();
    std::this_thread::sleep_for(1s);
    return std::ranges::count_if(run_times(), [&](const std::string& now) {
             return !std::ranges::contains(before, now);
           }) <= sanitizer_threads;
  }));
}

TEST(SocketWordCount, ARefusedConnectionIsOneMessage) {
  const TcpServer refusing(false);
  const Outcome outcome = run(command_for(refusing));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(lines_of(outcome.err), ElementsAre(HasSubstr("cannot connect to 127.0.0.1:" +
                                                           std::to_string(refusing.port()) + ": Connection refused")));
}

TEST(SocketWordCount, CtrlCAndSigtermCancelIt) {
  for (const int signal : {SIGINT, SIGTERM}) {
    Connected session;
    ::kill(session.process.pid(), signal);
    const Outcome outcome = session.process.wait();
    EXPECT_EQ(outcome.status, 128 + signal);
    EXPECT_EQ(outcome.err, "socket_wordcount: the job was cancelled\n");
  }
}

TEST(SocketWordCount, EndsWhenItsReaderHasGone) {
  Connected session;
  session.process.close_output();
  session.server.send("hello\n");
  const Outcome outcome = session.process.wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(lines_of(outcome.err), ElementsAre(AllOf(HasSubstr("Sink: SinkFunction"), HasSubstr("Broken pipe"))));
}

}  // namespace
}  // namespace weir::test
