#pragma once

#include <cstddef>
#include <string>

#include "graft/trees/error.h"

namespace graft::cli {

// Nothing more can be shown, so even --keep-going stops.
struct OutputFailure : Error {
  using Error::Error;
};

// Standard output. Callers append to `text`.
struct Output {
  // Throws an OutputFailure.
  void flush();
  // Keeps `text` small while a long result is written, which Ctrl-C can end.
  void end_row() {
    if (text.size() >= size_t{1} << 16) flush_part();
  }

  std::string text;

 private:
  void flush_part();
};

}  // namespace graft::cli
