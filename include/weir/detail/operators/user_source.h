#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "weir/detail/operators/user_function.h"
#include "weir/source.h"

namespace weir::detail {

/// Subtask `i` of `n` reads every `n`th split from the `i`th. A split is its own position, and is the state.
template <class T, class Split, class Given>
class UserSource final : public Source {
 public:
  UserSource(const Placement& placement, const std::shared_ptr<const std::vector<Split>>& splits, const Given& given,
             const SourceOptions& options)
      : Source(placement, true), function_(given, placement.info), out_(*this), bounded_(options.bounded) {
    for (std::size_t at = placement.info.index; at < splits->size(); at += placement.info.parallelism)
      splits_.emplace_back((*splits)[at]);
    retry_after(options.retry_after);
    if (options.late) watermarks_.emplace(*this, this, options.event_time);
  }

  Time tick(Time now) override { return std::min(Source::tick(now), watermarks_ ? watermarks_->tick(now) : latest); }
  void finish() override { function_.close(); }
  std::string name_of(int split) const override { return "split " + names_[split]; }

  void trace(Origin& origin) override {
    if (!names_.empty())
      origin.position = name_of(current()) + (splits_[current()] ? ", now at " + to_string(*splits_[current()]) : "");
  }

  void snapshot(const Barrier&) override {
    std::vector<std::optional<std::string>> positions;
    positions.reserve(splits_.size());
    for (const std::optional<Split>& split : splits_) positions.push_back(split.transform(encode<Split>));
    save_splits(std::move(positions));
  }

  void restore() override {
    if (!journal()->has_saved(StateKind::splits)) return;
    splits_.clear();
    for (const std::string& position : restore_splits()) splits_.emplace_back(decode<Split>(position));
  }

 private:
  int start() override {
    for (const std::optional<Split>& split : splits_) names_.push_back(to_string(*split));
    return static_cast<int>(splits_.size());
  }

  /// Calls the function again and again, so that one which reads a record at a time still fills batches.
  Read read(int split) override {
    if ((bounded_ ? task().draining : task().ending).stop_requested()) return Read::done;
    const std::size_t enough = portion(256);
    SourceOutput<T> output(out_, watermarks_ ? &*watermarks_ : nullptr);
    Read outcome = Read::more;
    const std::size_t before = out_.added();
    for (std::size_t calls = 0;
         outcome == Read::more && calls < enough && out_.added() - before < enough && out_.drained() == before; ++calls)
      outcome = std::invoke(*function_, *splits_[split], output);
    out_.drain();
    if (outcome == Read::done) splits_[split].reset();
    return outcome == Read::empty && out_.added() > before ? Read::more : outcome;
  }

  UserFunction<Given> function_;
  OutputBuffer<T> out_;
  bool bounded_;
  std::vector<std::optional<Split>> splits_;  // empty once done
  std::vector<std::string> names_;
  std::optional<Watermarks> watermarks_;
};

}  // namespace weir::detail
