#pragma once

#include <memory>
#include <tuple>
#include <utility>

#include "weir/codec.h"

/// Lets a checkpoint hold only the elements of a large list or map that have changed.
namespace weir::detail {

/// A container with `log_`, `start_log()` and `write_patch(ByteWriter&)`.
template <class T>
concept Tracked = requires { Codec<T>::tracked; };

/// What has happened to a container since it was saved. Null means that it must be saved whole, as it must once it has
/// been copied or moved.
template <class Log>
class ChangeLog : public std::unique_ptr<Log> {
 public:
  ChangeLog() = default;
  ChangeLog(const ChangeLog&) noexcept : std::unique_ptr<Log>() {}
  ChangeLog(ChangeLog&& other) noexcept { other.reset(); }

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): forgetting is always right
  ChangeLog& operator=(const ChangeLog&) noexcept {
    this->reset();
    return *this;
  }

  ChangeLog& operator=(ChangeLog&& other) noexcept {
    other.reset();
    this->reset();
    return *this;
  }

  /// A log would cost a small container more than it saves.
  void restart(std::size_t size, Log log) { this->reset(size >= 32 ? new Log(std::move(log)) : nullptr); }
};

template <class T>
consteval bool has_tracked() {
  if constexpr (form_of<T>() == Form::record) {
    return []<class... Parts>(TypeList<Parts...>) { return (has_tracked<Parts>() || ...); }(typename Shape<T>::Parts{});
  } else {
    return Tracked<T>;
  }
}

struct Patches {
  /// Writes the state, or a patch if it may and that helps. Returns whether it was a patch.
  template <class State>
  static bool save(State& state, bool may_patch, ByteWriter& out) {
    bool patch = false;
    for_each_field(state, [&]<class Field>(Field& field) {
      if constexpr (Tracked<Field>) patch |= may_patch && field.log_;
    });
    for_each_field(state, [&]<class Field>(Field& field) {
      if constexpr (Tracked<Field>) {
        if (patch) out.write_size(field.log_ != nullptr);
        patch&& field.log_ ? field.write_patch(out) : Shape<Field>::encode(field, out);
        field.start_log();
      } else {
        Shape<Field>::encode(field, out);
      }
    });
    return patch;
  }

 private:
  template <class T, class Visit>
  static void for_each_field(const T& value, Visit visit) {
    if constexpr (has_tracked<T>() && !Tracked<T>) {
      std::apply([&](const auto&... fields) { (for_each_field(fields, visit), ...); }, fields_of(value));
    } else {
      visit(const_cast<T&>(value));
    }
  }
};

}  // namespace weir::detail
