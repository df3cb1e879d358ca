#pragma once

#include <thread>

#include "graft/session/job.h"

namespace graft::cli {

// While one lives, a job that takes over a second has a line on standard error that says how far it
// has come. The line is gone afterwards.
class ProgressLine {
 public:
  explicit ProgressLine(const Job& job);

 private:
  std::jthread painter_;
};

}  // namespace graft::cli
