#pragma once

// The records of a file. Its text is a series of objects and of arrays of objects, laid out in any
// way: that covers lines, one large array, and pretty-printed objects one after another.

#include <cstdint>
#include <optional>
#include <string_view>

#include "graft/files/text_file.h"
#include "graft/plugins/json/document.h"

namespace graft::json {

// Between two records: all that a reader needs to go on from there.
struct Position {
  enum class In : uint8_t { file, new_array, array };

  uint64_t offset = 0;
  In in = In::file;

  bool operator==(const Position&) const = default;
};

// The records from `begin` on, up to the first that ends at or after `end`.
struct Part {
  Position begin{};
  uint64_t end = UINT64_MAX;
};

struct Record {
  const Item* object = nullptr;  // null if it is malformed
  std::string_view text{};
};

// For one thread. The file outlives it.
class RecordReader {
 public:
  static constexpr size_t max_record_size = size_t{512} << 20;

  RecordReader(const TextFile& file, Part part, const Leniency& leniency);

  // Absent after the last. It lasts until the next call.
  std::optional<Record> next();
  // After the last record given.
  Position position() const { return {reader_.offset() + at_, in_}; }

  DocumentParser& parser() { return parser_; }
  void skip_utf8_check() { reader_.skip_check(); }

  // Why the last record was malformed, and where.
  uint64_t fault_offset() const { return reader_.offset() + fault_.offset; }
  Error fault() const;
  // About an item of the last record.
  Error error_at(const Record& record, const Item& item, std::string_view cause) const;

 private:
  // These give nothing if they need more text, or if there is none.
  std::optional<Record> next_in_block();
  std::optional<Record> value_at(size_t start, Position::In in);
  std::optional<Record> malformed(size_t start, Position::In in, SyntaxError fault);
  bool read_more();

  const TextFile* file_;
  uint64_t end_;
  Leniency leniency_;
  TextReader reader_;
  bool stops_at_end_;  // the reader does, as nothing after the part is needed if it was cut well
  DocumentParser parser_;
  std::string_view block_;
  bool is_last_ = false;
  size_t at_ = 0;
  size_t last_size_ = 0;  // of the last record
  Position::In in_;
  SyntaxError fault_;
};

}  // namespace graft::json
