#include "graft/runtime/rows/row_format.h"

#include <gmock/gmock.h>

#include "graft/trees/error.h"

namespace graft {
namespace {

void write_null(bool nullable, RowFormat::Use use) {
  const RowFormat format({{"a", TypeId::integer, nullable}}, use);
  const Column null = repeat(Value::null(TypeId::integer), 1);
  RowBatch(format).write({&null, 1}, Selection::all(1));
}

TEST(RowFormat, RefusesANullThatItWouldLose) {
  for (const auto use : {RowFormat::Use::group_key, RowFormat::Use::payload}) {
    EXPECT_NO_THROW(write_null(true, use));
    EXPECT_THROW(write_null(false, use), Error);
  }
  EXPECT_NO_THROW(write_null(false, RowFormat::Use::join_key));
}

}  // namespace
}  // namespace graft
