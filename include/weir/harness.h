#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "weir/context.h"

namespace weir {

class Harness;

/// A stream whose records and watermarks a test gives by hand. Each call returns once the job has dealt with it.
template <class T>
class TestInput : public Stream<T> {
 public:
  void push(T record) const;
  void push(T record, Timestamp timestamp) const;
  void advance_watermark(Timestamp watermark) const;

  /// Ends this input alone.
  void close() const;

 private:
  friend Harness;

  struct Event {
    std::optional<T> record;
    std::optional<Timestamp> time;
  };
  using Events = std::shared_ptr<std::deque<Event>>;

  TestInput(Harness& harness, Stream<T> stream, Events events)
      : Stream<T>(std::move(stream)), harness_(harness), events_(std::move(events)) {}
  void add(Event event) const;

  Harness& harness_;
  Events events_;
};

/// What has come out of a stream under test.
template <class T>
class TestOutput {
 public:
  /// The records since the last call.
  std::vector<T> take() const { return std::exchange(*records_, {}); }

 private:
  friend Harness;

  std::shared_ptr<std::vector<T>> records_ = std::make_shared<std::vector<T>>();
};

/// Runs a streaming job on the calling thread, under a clock that only the test moves. The job starts at the first
/// push or advance, so build all of it before that. A function that throws makes the call at hand throw.
class Harness {
 public:
  using Site = detail::Site;

  /// The parallelism is 1 unless the options give one. The clock starts at 1970.
  explicit Harness(Options options = {});
  Harness(const Harness&) = delete;
  ~Harness();

  Context& context() { return context_; }

  template <class T>
  TestInput<T> input(Late late = Late::drop, Site site = Site::current()) {
    auto events = std::make_shared<std::deque<typename TestInput<T>::Event>>();
    const auto read = [events](int&, SourceOutput<T>& out) {
      if (events->empty()) return Read::empty;
      auto [record, time] = std::move(events->front());
      events->pop_front();
      if (record) {
        time ? out(std::move(*record), *time) : out(std::move(*record));
      } else if (time) {
        out.watermark(*time);
      }
      return record || time ? Read::more : Read::done;
    };
    return {*this, context_.source<T>(std::vector{0}, read, {.late = late}, site).parallelism(1).name("Input"), events};
  }

  template <class T>
  TestOutput<T> output(const Stream<T>& stream, Site site = Site::current()) {
    TestOutput<T> output;
    stream.sink([records = output.records_](T record) { records->push_back(std::move(record)); }, site).name("Output");
    return output;
  }

  /// Lets the job do all that it can: read other sources, or pass on the replies to look-ups.
  void settle();

  void advance_clock(Duration by);
  void set_clock(Timestamp now);

  /// Ends all inputs, so that every window and timer fires and the sinks commit.
  void finish();

  JobMetrics metrics();

 private:
  struct State;

  std::unique_ptr<State> state_;
  Context context_;
};

template <class T>
void TestInput<T>::push(T record) const {
  add({std::move(record), {}});
}

template <class T>
void TestInput<T>::push(T record, Timestamp timestamp) const {
  add({std::move(record), timestamp});
}

template <class T>
void TestInput<T>::advance_watermark(Timestamp watermark) const {
  add({{}, watermark});
}

template <class T>
void TestInput<T>::close() const {
  add({});
}

template <class T>
void TestInput<T>::add(Event event) const {
  events_->push_back(std::move(event));
  harness_.settle();
  if (!events_->empty()) throw Error("this input has ended, or nothing reads it");
}

}  // namespace weir
