#include "graft/tools/cli/output.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "graft/tools/cli/interrupt.h"

namespace graft::cli {

namespace {

void put(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() || std::fflush(stdout) != 0) {
    throw OutputFailure("FAILED_WRITE",
                        "Cannot write the output: " + std::generic_category().message(errno) + ".");
  }
}

}  // namespace

void Output::flush() {
  put(text);
  text.clear();
}

void Output::write(std::string_view rows) {
  if (text.size() + rows.size() >= long_text) return flush_part(rows);
  text += rows;
}

void Output::flush_part(std::string_view more) {
  flush();
  if (!more.empty()) put(more);
  if (Interrupt::take()) throw Error("QUERY_CANCELLED", "The rest of the result is not shown.");
}

}  // namespace graft::cli
