#pragma once

#include <cstddef>
#include <string>
#include <string_view>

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
    if (text.size() >= long_text) flush_part({});
  }
  // The same for more rows, which it does not copy if they are many.
  void write(std::string_view rows);

  std::string text;
  size_t threads = 1;  // that may turn rows into text

 private:
  static constexpr size_t long_text = size_t{1} << 16;

  void flush_part(std::string_view more);
};

}  // namespace graft::cli
