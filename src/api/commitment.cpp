#include "api/commitment.h"

#include "base/errors.h"

namespace weir::detail {

Commitment::~Commitment() {
  for (Committer* committer : committers_) {
    try {
      committer->abort();
    } catch (...) {
      if (logger_)
        logger_(LogLevel::warning,
                concat("the failed job's output was left behind: ", describe(std::current_exception())));
    }
  }
}

void Commitment::prepare() {
  for (Committer* committer : committers_) committer->prepare();
}

void Commitment::commit() {
  for (Committer* committer : committers_) committer->commit();
  committers_.clear();
}

}  // namespace weir::detail
