#include "weir/detail/byte_set.h"

#include <algorithm>

#include "weir/detail/short_text.h"

// Highway compiles this file once for each instruction set, and picks one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/byte_set.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace weir::detail::HWY_NAMESPACE {  // NOLINT(modernize-concat-nested-namespaces)

#if HWY_TARGET == HWY_SCALAR

void match_bytes(const std::uint8_t* rows, const char* text, std::size_t size, std::uint64_t* masks) {
  std::fill_n(masks, (size + 63) / 64, 0);
  for (std::size_t at = 0; at < size; ++at) {
    const auto byte = static_cast<std::uint8_t>(text[at]);
    masks[at / 64] |= std::uint64_t{(rows[byte & 15] >> (byte >> 4) & 1) != 0} << at % 64;
  }
}

#else

namespace hn = hwy::HWY_NAMESPACE;

/// A bit for each member among one vector of bytes.
template <class Tag>
HWY_INLINE std::uint64_t match_vector(Tag tag, const std::uint8_t* rows, const void* text) {
  alignas(16) static constexpr std::uint8_t columns[16] = {1, 2, 4, 8, 16, 32, 64, 128};
  const auto bytes = hn::LoadU(tag, static_cast<const std::uint8_t*>(text));
  const auto row = hn::TableLookupBytes(hn::LoadDup128(tag, rows), hn::And(bytes, hn::Set(tag, 15)));
  const auto column = hn::TableLookupBytes(hn::LoadDup128(tag, columns), hn::ShiftRight<4>(bytes));
  std::uint64_t mask = 0;
  hn::StoreMaskBits(tag, hn::Ne(hn::And(row, column), hn::Zero(tag)), reinterpret_cast<std::uint8_t*>(&mask));
  return mask;
}

/// Under 64 bytes, without reading past them: the last loads step back and overlap the ones before.
HWY_INLINE std::uint64_t match_tail(const std::uint8_t* rows, const char* text, std::size_t size) {
  const hn::FixedTag<std::uint8_t, 16> tag;
  if (size < 16) {
    const Words padded = pack({text, size});
    return match_vector(tag, rows, &padded) & ((std::uint64_t{1} << size) - 1);
  }
  std::uint64_t mask = 0;
  for (const std::size_t wanted : {0, 16, 32, 48}) {
    const std::size_t at = std::min(wanted, size - 16);
    mask |= match_vector(tag, rows, text + at) << at;
  }
  return mask;
}

void match_bytes(const std::uint8_t* rows, const char* text, std::size_t size, std::uint64_t* masks) {
  const hn::CappedTag<std::uint8_t, 64> tag;
  for (; size >= 64; size -= 64, text += 64) {
    std::uint64_t mask = 0;
    for (std::size_t at = 0; at < 64; at += hn::Lanes(tag)) mask |= match_vector(tag, rows, text + at) << at;
    *masks++ = mask;
  }
  if (size > 0) *masks = match_tail(rows, text, size);
}

#endif

}  // namespace weir::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

namespace weir::detail {

HWY_EXPORT(match_bytes);

void ByteSet::match(std::string_view text, std::uint64_t* masks) const {
  HWY_DYNAMIC_DISPATCH(match_bytes)(rows_.data(), text.data(), text.size(), masks);
}

}  // namespace weir::detail

#endif
