#pragma once

// The type that some JSON values have in common, as Spark infers it.

#include "graft/algebra/interfaces/text_format.h"
#include "graft/plugins/json/document.h"

namespace graft::json {

class TypeGuess {
 public:
  TypeGuess(const Options& options, absl::TimeZone zone);

  void see(const Item& value);
  // Fields are in the order of their names. Where nothing but NULLs was seen, it has strings.
  DataType best() const;

 private:
  DataType type_of(const Item& item) const;
  DataType type_of_text(std::string_view text) const;
  DataType settled(DataType type) const;

  TemporalText temporal_;
  bool primitives_as_string_;
  bool prefers_decimal_;
  bool infer_timestamp_;
  bool drop_empty_fields_;
  DataType seen_ = TypeId::null;
};

}  // namespace graft::json
