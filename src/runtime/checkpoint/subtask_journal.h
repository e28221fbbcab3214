#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stop_token>

#include "runtime/checkpoint/inheritance.h"
#include "runtime/checkpoint/mailbox.h"

namespace weir::detail {

/// What one subtask of an operator has given since the last checkpoint.
struct Contribution {
  void add(StateKind kind, std::vector<StatePiece> given);

  std::vector<Segment> segments{};
  std::map<StateKind, std::vector<StatePiece>> pieces{};
};

/// Reads from an inheritance, and sends what it is given to the driver's thread.
class SubtaskJournal final : public Journal {
 public:
  struct Setting {
    const StatefulOperator& owner;
    int index;
    Inheritance inherited;
    bool periodic;
    bool builds_on_saved;
    std::stop_token stop;

    /// Only letters touch these.
    CheckpointFolder& folder;
    Contribution& contribution;
  };

  SubtaskJournal(Mailbox& mailbox, Setting setting) : mailbox_(mailbox), setting_(std::move(setting)) {}

  bool is_periodic() const override { return setting_.periodic; }
  void keep(Changes&& changes) override;
  void keep(StateKind kind, std::vector<StatePiece> pieces) override;
  bool has_saved(StateKind kind) const override { return setting_.inherited.find(kind); }
  bool is_rescaled() const override { return setting_.inherited.parallelism != setting_.owner.parallelism; }
  std::vector<StatePiece> all(StateKind kind) const override { return setting_.inherited.pieces(kind); }
  std::vector<StatePiece> share(StateKind kind) const override;
  void read(const std::function<void(std::string_view, std::string_view)>& use) const override;
  bool builds_on_saved() const override { return setting_.builds_on_saved; }

 private:
  Mailbox& mailbox_;
  Setting setting_;
};

}  // namespace weir::detail
