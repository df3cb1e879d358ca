#pragma once

// From JSON to the rows of a column of a given type.

#include <memory>
#include <optional>
#include <string_view>

#include "graft/algebra/interfaces/text_format.h"
#include "graft/plugins/json/document.h"
#include "graft/plugins/json/sparse_column.h"

namespace graft::json {

struct ConversionRules {
  ConversionRules(const Options& options, absl::TimeZone zone)
      : leniency(Leniency::parse(options)), temporal(options, zone) {}

  Leniency leniency;
  TemporalText temporal;
  // As for files: a value read as a string is its text as written, 200 is no TINYINT, and the field
  // for malformed text also takes its own key.
  bool is_exact = false;
  // Otherwise a struct takes the last value of a repeated key, and a map takes all.
  bool refuses_repeated_keys = false;
};

// The first value in a record that did not fit.
struct Misfit {
  const Item* item = nullptr;
  DataType wanted{};  // false if its key is repeated
};

// For one thread. The rules outlive it.
class Converter {
 public:
  // `type` is a struct, an array or a map. `text_field` is the struct's field that takes the text
  // of a record that does not fit.
  Converter(DataType type, const ConversionRules& rules, std::optional<size_t> text_field);
  ~Converter();

  // Appends one row, and says whether all of it fitted. What does not becomes NULL, up to the
  // nearest field of a struct. `root` is null if the text is malformed.
  bool append(const Item* root, std::string_view text);
  void append_null() { ++size_; }
  const Misfit& misfit() const { return misfit_; }

  size_t size() const { return size_; }
  // Whether the rows so far make a batch, by their number or by their memory.
  bool is_full() const;
  // Leaves it empty.
  Column finish();

 private:
  enum class Fit : uint8_t { whole, partly, not_at_all };
  struct Target;

  Fit convert(const Item& item, Target& target, size_t row);
  Fit convert_rare(const Item& item, Target& target, size_t row);
  Fit convert_fields(const Item& object, Target& target, size_t row);
  Fit convert_list(Item::Iterator first, Item::Iterator end, Target& target, size_t row);
  Fit convert_keys(const Item& object, Target& map, size_t row);
  void set_string(std::string_view text, Target& target, size_t row);
  Fit refuse(const Item& item, DataType wanted);

  const ConversionRules* rules_;
  SparseBatch batch_;
  std::unique_ptr<Target> root_;
  Target* text_field_ = nullptr;
  size_t size_ = 0;
  size_t text_size_ = 0;
  uint64_t objects_ = 0;  // converted so far
  Misfit misfit_;
};

}  // namespace graft::json
