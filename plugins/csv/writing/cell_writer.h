#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "graft/plugins/csv/records/dialect.h"

namespace graft::csv {

// Quotes and escapes cells, after Spark's options.
class CellWriter {
 public:
  enum class Use : uint8_t {
    function,  // exactly as Spark does
    file,      // so that every text, and NULL, reads back as it was
  };

  CellWriter(const Options& options, Use use);

  const Dialect& dialect() const { return dialect_; }
  void append(std::string_view text, std::string& out) const;
  void append_null(std::string& out) const;

 private:
  void append_quoted_if_needed(std::string_view text, std::string& out) const;
  bool needs_quotes(std::string_view text, bool may_start_record) const;

  Dialect dialect_;
  bool is_for_file_;
  std::string null_;
  std::string empty_;
  bool quotes_all_;
  std::array<bool, 256> is_special_{};
};

}  // namespace graft::csv
