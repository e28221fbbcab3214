#include "runtime/embedded/blocking_exchange.h"

#include <algorithm>
#include <iterator>

namespace weir::detail {

BlockingExchange::BlockingExchange(MemoryBudget& budget, std::string_view purpose, int producers) {
  producers_.reserve(producers);
  for (int index = 0; index < producers; ++index) producers_.push_back({{budget, purpose}, {}});
}

void BlockingExchange::write(int producer, int target, BatchPtr batch) {
  auto& [memory, blocks] = producers_[producer];
  memory.resize(memory.bytes() + batch->bytes());
  blocks.push_back({target, std::move(batch)});
}

void BlockingExchange::seal() {
  for (Producer& producer : producers_)
    std::ranges::move(std::exchange(producer.blocks, {}), std::back_inserter(sealed_));
  std::ranges::stable_sort(sealed_, {}, &Block::target);
}

std::span<BlockingExchange::Block> BlockingExchange::blocks(int target) {
  return std::ranges::equal_range(sealed_, target, {}, &Block::target);
}

}  // namespace weir::detail
