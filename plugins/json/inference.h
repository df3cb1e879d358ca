#pragma once

// The most specific type that some JSON values have in common.

#include <memory>

#include "graft/algebra/interfaces/text_format.h"
#include "graft/plugins/json/document.h"

namespace graft::json {

struct InferenceRules {
  // Spark's rules lose some data: the digits past a double's, fields with an empty name, and empty
  // strings among other types. With `keeps_everything`, the type holds these too.
  InferenceRules(const Options& options, absl::TimeZone zone, bool keeps_everything);

  TemporalText temporal;
  bool keeps_everything;
  bool primitives_as_string;
  bool prefers_decimal;
  bool infer_timestamp;
  bool drop_empty_fields;
};

// The result does not depend on the order of the values, nor on how they were shared out among
// guesses that were then merged. The rules outlive it.
class TypeGuess {
 public:
  explicit TypeGuess(const InferenceRules& rules);
  TypeGuess(TypeGuess&&) noexcept;
  ~TypeGuess();

  void see(const Item& value);
  // As if it had seen an object with a string under this key.
  void see_text_field(std::string_view key);
  void merge(TypeGuess other);
  // Fields are in the order of their names. Where nothing but NULLs was seen, it has strings.
  DataType best() const;

 private:
  struct Shape;

  const InferenceRules* rules_;
  std::unique_ptr<Shape> root_;
};

}  // namespace graft::json
