#include "runtime/embedded/threads.h"

#include <pthread.h>

#include <csignal>
#include <system_error>
#include <utility>

#include "base/errors.h"

namespace weir::detail {
namespace {

thread_local bool is_task_thread = false;

}  // namespace

std::jthread start_task_thread(const std::string& name, std::move_only_function<void()> body) {
  constexpr std::size_t longest_name = 15;
  try {
    return std::jthread([name = name.substr(0, longest_name), body = std::move(body)]() mutable {
      is_task_thread = true;
      ::pthread_setname_np(::pthread_self(), name.c_str());
      sigset_t pipe;
      sigemptyset(&pipe);
      sigaddset(&pipe, SIGPIPE);
      ::pthread_sigmask(SIG_BLOCK, &pipe, nullptr);
      body();
    });
  } catch (const std::system_error& error) {
    fail_system(error.code().value(), "start a thread for", name);
  }
}

bool on_task_thread() { return is_task_thread; }

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
  }
  changed_.notify_all();
}

void ThreadPool::submit(std::move_only_function<void()> work) {
  {
    const std::scoped_lock lock(mutex_);
    if (waiting_.size() >= idle_ && std::cmp_less(threads_.size(), size_)) {
      threads_.push_back(start_task_thread("weir batch", [this] { serve(); }));
    }
    waiting_.push_back(std::move(work));
  }
  changed_.notify_one();
}

void ThreadPool::continue_with(std::move_only_function<void()> work) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(work));
}

void ThreadPool::serve() {
  for (;;) {
    std::unique_lock lock(mutex_);
    ++idle_;
    changed_.wait(lock, [this] { return closed_ || !waiting_.empty(); });
    --idle_;
    if (waiting_.empty()) return;
    auto work = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    work();
  }
}

}  // namespace weir::detail
