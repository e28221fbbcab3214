#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "line_writer.hpp"

namespace bench {

/// All that a dataset's bytes depend on.
struct Settings {
  double scale;
  std::uint64_t seed;

  /// A size given for scale 1, at this scale. Never so small that a workload becomes meaningless.
  std::uint64_t scaled(double size) const { return std::max<std::uint64_t>(100, std::llround(size * scale)); }
};

/// Lines of UTF-8 words, drawn from a million by Zipf's law.
void write_text(const Settings& settings, LineWriter& out);

/// `k,v`
void write_pairs(const Settings& settings, LineWriter& out);

/// `customer,name,region,balance`
void write_customers(const Settings& settings, LineWriter& out);

/// `id,customer,amount,day`. One order in 21 has an unknown customer.
void write_orders(const Settings& settings, LineWriter& out);

/// Lines of 99 bytes, whose first 10 are a unique key.
void write_records(const Settings& settings, LineWriter& out);

/// `src,dst`, with skewed degrees.
void write_edges(const Settings& settings, LineWriter& out);

/// Eight decimals a line, in overlapping clusters.
void write_points(const Settings& settings, LineWriter& out);

/// `auction,bidder,price,ts`, out of order by under 2 s.
void write_bids(const Settings& settings, LineWriter& out);

/// `auction,seller,category,reserve,opened`, as disordered as the bids.
void write_auctions(const Settings& settings, LineWriter& out);

/// `user`: each of 40M once, and then 40M more visits, drawn evenly or by Zipf's law.
void write_uniform_visits(const Settings& settings, LineWriter& out);
void write_zipf_visits(const Settings& settings, LineWriter& out);

}  // namespace bench
