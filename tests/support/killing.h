#pragma once

#include <string>
#include <vector>

namespace weir::test {

/// Runs a stream workload with frequent checkpoints, and kills it at random moments, at another parallelism each time,
/// until it has been killed dozens of times. No row may ever be visible twice, and each job must end with just the
/// `expected` ones. `command` lacks only the output.
void expect_rows_despite_kills(const std::vector<std::string>& command, std::vector<std::string> expected);

}  // namespace weir::test
