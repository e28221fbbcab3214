#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace weir::detail {

/// Starts a thread that runs tasks. A write to a closed pipe fails there with EPIPE, and raises no signal.
std::jthread start_task_thread(const std::string& name, std::move_only_function<void()> body);

bool on_task_thread();

/// Runs work in the order given, on threads that start when they are first needed.
class ThreadPool {
 public:
  explicit ThreadPool(int size) : size_(size) {}

  /// Nothing may be waiting or running.
  ~ThreadPool();

  /// `work` must not throw.
  void submit(std::move_only_function<void()> work);

  /// From one of the pool's own threads, which is about to be free.
  void continue_with(std::move_only_function<void()> work);

  int size() const { return size_; }

 private:
  void serve();

  int size_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::move_only_function<void()>> waiting_;
  std::size_t idle_ = 0;
  bool closed_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace weir::detail
