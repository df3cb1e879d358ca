#pragma once

// An Arrow schema as Graft reads it.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "graft/algebra/data/type.h"
#include "graft/session/arrow/c_abi.h"
#include "graft/trees/error.h"

namespace graft::c_data {

// The comments say what `width` measures, where it is not the bytes of one value.
enum class Layout : uint8_t {
  null,
  bits,
  slots,  // as in a Graft column
  unsigned_integers,
  half_floats,
  decimals,
  ticks,  // 64-bit counts of seconds or milliseconds
  nanoseconds,
  days_and_millis,
  months_days_and_nanos,
  strings,  // the bytes of an offset
  fixed_strings,
  string_views,
  lists,        // the bytes of an offset. Maps are lists too.
  list_views,   // the same
  fixed_lists,  // the elements of a list
  records,
  dictionary,  // the children are the indices and the values
  runs,        // the children are the runs' ends and their values
};

struct ArrowField {
  Layout layout = Layout::null;
  DataType type{};
  int32_t width = 0;
  Int128 factor = 1;   // from a stored decimal or tick to Graft's, but for dates
  Int128 largest = 0;  // of the stored decimals that the precision allows
  std::vector<ArrowField> children{};
  std::string name{};
  std::string path{};  // from the column down, for errors
  bool nullable = true;

  // "The Arrow column `a.b` has <what>."
  Error failure(std::string_view what, const char* error_class = "INVALID_ARROW_DATA") const;
};

// A record with a child for each column. Throws for a type that SQL lacks.
ArrowField import_schema(const ArrowSchema& schema);
Schema columns_of(const ArrowField& root);

// Throws unless the batch has the buffers, children and lengths that its schema calls for. It reads
// no values: those are checked as they are converted.
void check_shape(const ArrowField& root, const ArrowArray& batch);

}  // namespace graft::c_data
