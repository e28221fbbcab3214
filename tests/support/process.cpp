#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "support/helpers.h"

namespace weir::test {

Process::Process(std::vector<std::string> command) : err_(::memfd_create("stderr", MFD_CLOEXEC)) {
  std::array<int, 2> pipe{};
  if (::pipe2(pipe.data(), O_CLOEXEC) < 0) throw std::system_error(errno, std::generic_category(), "pipe");
  out_ = pipe[0];
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, pipe[1], STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, err_, STDERR_FILENO);
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  const int error = ::posix_spawnp(&pid_, command.front().c_str(), &actions, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  ::close(pipe[1]);
  if (error) throw std::system_error(error, std::generic_category(), command.front());
}

Process::~Process() {
  if (pid_ > 0) {
    ::kill(pid_, SIGKILL);
    ::waitpid(pid_, nullptr, 0);
  }
  close_output();
  ::close(err_);
}

bool Process::read_more() {
  std::array<char, 4096> bytes;
  const auto count = ::read(out_, bytes.data(), bytes.size());
  if (count > 0) unread_.append(bytes.data(), count);
  return count > 0;
}

std::string Process::read_line() {
  while (!unread_.contains('\n')) {
    if (!read_more()) throw std::runtime_error("the output ended: " + wait().err);
  }
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

void Process::close_output() {
  if (out_ >= 0) ::close(std::exchange(out_, -1));
}

Outcome Process::wait() {
  while (read_more()) continue;
  int status = 0;
  rusage usage{};
  ::wait4(std::exchange(pid_, 0), &status, 0, &usage);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), unread_,
          read_file("/proc/self/fd/" + std::to_string(err_)), usage};
}

std::string program(const std::string& name) { return WEIR_PROGRAMS_DIR "/" + name; }

}  // namespace weir::test
