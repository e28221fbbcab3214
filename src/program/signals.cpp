#include "program/signals.h"

#include <semaphore.h>
#include <unistd.h>

#include <ctime>
#include <utility>

#include "base/descriptor.h"

namespace weir::detail {
namespace {

constexpr std::array handled{SIGINT, SIGTERM, SIGUSR1, SIGPIPE};

// Posting a semaphore is one of the few things that a signal handler may do.
sem_t events;
std::atomic<int> first_signal = 0;
std::atomic<int> saves_wanted = 0;

void on_signal(int signal) {
  int none = 0;
  if (signal != SIGUSR1) {
    first_signal.compare_exchange_strong(none, signal);
  } else if (first_signal == 0) {
    ++saves_wanted;
  } else {
    return;
  }
  ::sem_post(&events);
}

}  // namespace

SignalWatch::SignalWatch(std::function<bool()> cancel, std::function<void()> save, std::chrono::seconds grace)
    : cancel_(std::move(cancel)), save_(std::move(save)), grace_(grace) {
  ::sem_init(&events, 0, 0);
  first_signal = saves_wanted = 0;
  for (std::size_t index = 0; index < handled.size(); ++index) {
    struct sigaction action{};
    action.sa_handler = handled[index] == SIGPIPE ? SIG_IGN : on_signal;
    action.sa_flags = SA_RESTART;
    ::sigaction(handled[index], &action, &previous_[index]);
  }
  watcher_ = std::jthread([this] { watch(); });
}

SignalWatch::~SignalWatch() {
  done_ = true;
  ::sem_post(&events);
  watcher_.join();
  for (std::size_t index = 0; index < handled.size(); ++index) ::sigaction(handled[index], &previous_[index], nullptr);
}

int SignalWatch::caught() { return first_signal; }

void SignalWatch::watch() {
  for (;; --saves_wanted) {
    uninterrupted([] { return ::sem_wait(&events); });
    if (done_ || saves_wanted == 0) break;
    save_();
  }
  if (!done_ && cancel_()) {
    timespec deadline{};
    ::clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += grace_.count();
    uninterrupted([&] { return ::sem_timedwait(&events, &deadline); });
  }
  if (done_) return;
  std::signal(first_signal, SIG_DFL);
  ::kill(::getpid(), first_signal);
}

}  // namespace weir::detail
