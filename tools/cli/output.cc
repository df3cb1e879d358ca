#include "graft/tools/cli/output.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "graft/tools/cli/interrupt.h"

namespace graft::cli {

void Output::flush() {
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() || std::fflush(stdout) != 0) {
    throw OutputFailure("FAILED_WRITE",
                        "Cannot write the output: " + std::generic_category().message(errno) + ".");
  }
  text.clear();
}

void Output::flush_part() {
  flush();
  if (Interrupt::take()) throw Error("QUERY_CANCELLED", "The rest of the result is not shown.");
}

}  // namespace graft::cli
