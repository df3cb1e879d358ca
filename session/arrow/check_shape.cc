#include <fmt/format.h>

#include "graft/session/arrow/arrow_field.h"
#include "graft/session/arrow/bitmaps.h"

namespace graft::c_data {
namespace {

// String views have one more for each buffer of bytes.
int64_t buffer_count(Layout layout) {
  switch (layout) {
    case Layout::null:
    case Layout::runs:
      return 0;
    case Layout::fixed_lists:
    case Layout::records:
      return 1;
    case Layout::strings:
    case Layout::string_views:
    case Layout::list_views:
      return 3;
    default:
      return 2;
  }
}

void check_buffers(const ArrowField& field, const ArrowArray& array) {
  // Some producers give these a validity buffer, and it is never read.
  const int64_t count = buffer_count(field.layout);
  if (count == 0) return;
  const bool has_bytes = field.layout == Layout::string_views && array.n_buffers > count;
  if (array.n_buffers != count && !has_bytes) {
    throw field.failure(fmt::format("{} buffers where its type needs {}", array.n_buffers, count));
  }
  const auto require = [&](bool is_needed, int64_t buffer) {
    if (!array.buffers || (is_needed && array.length > 0 && !array.buffers[buffer])) {
      throw field.failure("a missing buffer");
    }
  };
  require(array.null_count > 0, 0);
  require(count > 1 && (field.layout != Layout::fixed_strings || field.width > 0), 1);
  require(field.layout == Layout::list_views || has_bytes, array.n_buffers - 1);
}

void check_array(const ArrowField& field, const ArrowArray* array) {
  if (!array) throw field.failure("a missing array");
  int64_t end = 0;
  if (array->length < 0 || array->offset < 0 ||
      __builtin_add_overflow(array->offset, array->length, &end)) {
    throw field.failure("an invalid length or offset");
  }
  check_buffers(field, *array);
  if (field.layout == Layout::dictionary) return check_array(field.children[1], array->dictionary);

  if (array->n_children != std::ssize(field.children) ||
      (array->n_children > 0 && !array->children)) {
    throw field.failure(fmt::format("{} children where its type needs {}", array->n_children,
                                    field.children.size()));
  }
  Int128 needed = 0;
  if (field.layout == Layout::records) needed = end;
  if (field.layout == Layout::fixed_lists) needed = Int128{end} * field.width;
  for (size_t i = 0; i < field.children.size(); ++i) {
    check_array(field.children[i], array->children[i]);
    if (field.layout == Layout::runs && i == 0) needed = array->children[0]->length;
    if (array->children[i]->length < needed) throw field.children[i].failure("too few values");
  }
}

}  // namespace

void check_shape(const ArrowField& root, const ArrowArray& batch) {
  check_array(root, &batch);
  if (batch.null_count == 0 || !batch.buffers[0]) return;
  for (int64_t row = 0; row < batch.length; ++row) {
    if (!bit_at(batch.buffers[0], batch.offset + row))
      throw root.failure("a NULL in place of a row");
  }
}

}  // namespace graft::c_data
