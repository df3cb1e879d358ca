#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "graft/algebra/interfaces/text_format.h"
#include "graft/files/exact_times.h"
#include "graft/plugins/json/document.h"

namespace graft::json {

// Writes JSON a token at a time, and puts the commas in. The layout is Spark's.
class Writer {
 public:
  explicit Writer(bool pretty = false) : pretty_(pretty) {}

  void open(char bracket);
  void close(char bracket);
  void key(std::string_view name);
  void string(std::string_view text);
  // A value that is JSON already.
  void raw(std::string_view json);
  void copy(const Item& item);
  // Between values at the top.
  void end_line(std::string_view line_end);

  const std::string& text() const { return text_; }
  void clear();

 private:
  void separate();
  void quote(std::string_view text);
  void new_line();

  bool pretty_;
  std::string text_;
  int open_objects_ = 0;
  enum class Last : uint8_t { key, bracket, value } last_ = Last::key;
};

// Writes the rows of columns, after the options of to_json.
class ValueWriter {
 public:
  // Like Spark, it writes timestamps to the millisecond, unless it `is_exact`.
  ValueWriter(const Options& options, absl::TimeZone zone, bool is_exact = false);

  void write(const Column& column, size_t row, Writer& out) const;

 private:
  void write_scalar(const Column& column, size_t row, Writer& out) const;

  TemporalText temporal_;
  std::optional<ExactTimes> exact_times_;
  bool ignore_null_fields_;
};

}  // namespace graft::json
