#pragma once

#include <bit>
#include <cstdint>
#include <iterator>
#include <string_view>

#include "weir/detail/byte_set.h"

namespace weir {

/// The runs of bytes between separators, as views into the text, which must outlive them. None is empty.
class WordRange {
 public:
  class Iterator {
   public:
    using value_type = std::string_view;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(const WordRange& range) : range_(&range), window_(range.scan(range.text_.data())) {}

    std::string_view operator*() const {
      [[assume(window_.starts != 0 && window_.ends != 0)]];
      return {window_.starts_at + std::countr_zero(window_.starts), window_.ends_at + std::countr_zero(window_.ends)};
    }
    Iterator& operator++() {
      window_.starts &= window_.starts - 1;
      window_.ends &= window_.ends - 1;
      if (window_.ends == 0 && window_.rest != range_->text_.data() + range_->text_.size()) {
        window_ = range_->scan(window_.rest);
      }
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t) const { return window_.ends == 0; }

   private:
    friend WordRange;

    /// The next few words, as one bit for each start and each end.
    struct Window {
      const char* starts_at;
      const char* ends_at;
      std::uint64_t starts;
      std::uint64_t ends;
      const char* rest;
    };

    const WordRange* range_ = nullptr;
    Window window_{};
  };

  WordRange(std::string_view text, detail::ByteSet separators) : text_(text), separators_(separators) {}

  Iterator begin() const { return Iterator(*this); }
  std::default_sentinel_t end() const { return {}; }

 private:
  Iterator::Window scan(const char* from) const;

  std::string_view text_;
  detail::ByteSet separators_;
};

/// `words(line)` splits at white space, and `words(line, ",;")` at any of the given ASCII characters.
/// It is an object, so that `flat_map(weir::words)` works.
inline constexpr struct {
  static WordRange operator()(std::string_view text) {
    static constexpr detail::ByteSet blanks(" \t\n\v\f\r");
    return {text, blanks};
  }
  static WordRange operator()(std::string_view text, std::string_view separators) {
    return {text, detail::ByteSet(separators)};
  }
} words;

}  // namespace weir
