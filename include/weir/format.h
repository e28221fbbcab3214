#pragma once

#include <format>
#include <string_view>

#include "weir/codec.h"
#include "weir/decimal.h"
#include "weir/text.h"

template <>
struct std::formatter<weir::Text> : std::formatter<std::string_view> {};

template <int scale>
struct std::formatter<weir::Decimal<scale>> : std::formatter<std::string_view> {
  auto format(weir::Decimal<scale> value, auto& context) const {
    return std::formatter<std::string_view>::format(weir::to_string(value), context);
  }
};
