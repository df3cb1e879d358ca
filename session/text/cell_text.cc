#include "graft/session/text/cell_text.h"

#include "graft/algebra/data/text.h"

namespace graft {

std::string_view CellText::operator()(const Column& column, size_t row) {
  const DataType type = column->type;
  char* const start = room_.data();
  // The common types skip the detour through a Value.
  const auto stored = [&]<class T>(T) {
    return std::string_view(start, write_stored(start, column->slots<T>()[row], type, zone_));
  };
  switch (type.user_name().empty() ? type.id() : TypeId::null) {
    case TypeId::string:
      return column->slots<StringRef>()[row].view();
    case TypeId::integer:
    case TypeId::date:
      return stored(int32_t{});
    case TypeId::bigint:
    case TypeId::timestamp:
    case TypeId::timestamp_ntz:
      return stored(int64_t{});
    case TypeId::decimal:
      return type.storage() == Storage::i64 ? stored(int64_t{}) : stored(Int128{});
    case TypeId::float64:
      return {start, write_real(start, column->slots<double>()[row])};
    default:
      return text_ = display_text(value_at(column, row), zone_);
  }
}

}  // namespace graft
