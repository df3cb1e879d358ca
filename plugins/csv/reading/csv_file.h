#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "graft/algebra/interfaces/workers.h"
#include "graft/plugins/csv/reading/layout.h"

namespace graft::csv {

// What a pass over one part of a file found.
struct Survey {
  TextRange range;  // from the start of its first record to the end of its last
  size_t rows = 0;
  std::vector<SpellingGuess> guesses{};
  std::string last_record{};
  uint64_t last_offset = 0;
  std::optional<FlawedRecord> failure{};  // which ended the pass
};

// A file in parts that threads read at once.
//
// A line end may lie inside quotes, so only a reader that has come from the file's start knows
// where a record starts. Each part is therefore surveyed from a likely start, in parallel, and the
// surveys are then chained: one that did not start where the one before it ended is done again.
class CsvFile {
 public:
  // Its surveys guess the columns' types if it `infers`. The options outlive it.
  CsvFile(TextFile text, Layout layout, size_t width, const ReadOptions& options, bool infers);

  const TextFile& text() const { return text_; }
  const Layout& layout() const { return layout_; }
  const Splitter& splitter() const { return splitter_; }
  size_t width() const { return width_; }
  bool is_checked() const { return infers_; }  // inference has read all of its text
  size_t parts() const { return parts_.size(); }

  // Does the work of survey() that needs no other part.
  void prepare(size_t part, const Workers& workers) const;
  // These throw at a malformed record before the part's end or start, if the mode is to fail.
  const Survey& survey(size_t part, const Workers& workers) const;
  TextRange range(size_t part, const Workers& workers) const;
  // Whether survey() gives every part.
  bool is_sound(const Workers& workers) const {
    return parts() == 0 || !chain(parts() - 1, workers);
  }

 private:
  struct Part {
    TextRange lines;
    std::mutex mutex;
    bool is_prepared = false;
    Survey survey;
  };

  // Makes the surveys up to this part's exact, or gives the failure that ends one of them.
  std::optional<FlawedRecord> chain(size_t part, const Workers& workers) const;
  uint64_t likely_start(TextRange lines) const;
  Survey pass_over(TextRange range, size_t longest_record, const Workers& workers) const;

  TextFile text_;
  Layout layout_;
  Splitter splitter_;
  size_t width_;
  const ReadOptions& options_;
  bool infers_;
  mutable std::vector<Part> parts_;
  mutable std::mutex mutex_;
  mutable size_t chained_ = 0;  // so many surveys are exact
};

}  // namespace graft::csv
