#include "graft/session/text/cell_text.h"

#include <charconv>
#include <iterator>

#include "graft/algebra/data/text.h"

namespace graft {

std::string_view CellText::operator()(const Column& column, size_t row) {
  const auto integer = [&](auto value) {
    return std::string_view(digits_, std::to_chars(digits_, std::end(digits_), value).ptr);
  };
  const DataType type = column->type;
  // The common types skip the detour through a Value.
  switch (type.user_name().empty() ? type.id() : TypeId::null) {
    case TypeId::string:
      return column->slots<StringRef>()[row].view();
    case TypeId::integer:
      return integer(column->slots<int32_t>()[row]);
    case TypeId::bigint:
      return integer(column->slots<int64_t>()[row]);
    case TypeId::float64:
      return text_ = format_real(column->slots<double>()[row]);
    case TypeId::date:
      return text_ = format_date(column->slots<int32_t>()[row]);
    case TypeId::decimal:
      return text_ = format_decimal(type.storage() == Storage::i64 ? column->slots<int64_t>()[row]
                                                                   : column->slots<Int128>()[row],
                                    type.scale());
    default:
      return text_ = display_text(value_at(column, row), zone_);
  }
}

}  // namespace graft
