#pragma once

#include <thread>

#include "graft/session/session.h"

namespace graft::cli {

// While one lives, Ctrl-C cancels the session's statement, and does not end the program.
class Interrupt {
 public:
  explicit Interrupt(Session& session);
  ~Interrupt();

  // Whether there has been a Ctrl-C since the last call.
  static bool take();

 private:
  std::jthread watcher_;
};

}  // namespace graft::cli
