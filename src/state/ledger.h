#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "state/cold_tier.h"
#include "state/state_space.h"
#include "weir/detail/state/any_keyed_state.h"

namespace weir::detail {

/// Where the copies of a keyed state's entries are.
struct AnyKeyedState::Ledger {
  struct Flags {
    /// It has changed since the journal last heard of it.
    bool unsaved : 1 = false;
    /// These may hold some value for the key, which must be erased when it is spent.
    bool in_journal : 1 = false;
    bool in_cold_store : 1 = false;
    bool same_in_cold_store : 1 = false;
    /// Since the last eviction.
    bool used : 1 = false;
    /// Rises with each eviction that finds it used, and falls with each that does not.
    std::uint8_t heat : 3 = 0;
  };

  StateHome home;
  const Schema& key_schema;
  bool keys_have_floats;
  /// Whether the journal holds all but the unsaved entries.
  bool following;

  std::vector<Flags> flags{};
  std::vector<std::uint32_t> unsaved{};
  Changes changes{};
  ByteWriter key{};
  ByteWriter value{};
  std::optional<ColdTier> cold{};

  std::size_t survivors = 0;
  /// What an eviction could not free is not tried again until there is more.
  std::size_t evict_above = 0;
  bool found_garbage = false;
};

}  // namespace weir::detail
