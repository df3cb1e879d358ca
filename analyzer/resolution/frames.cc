#include "graft/analyzer/resolution/frames.h"

#include "graft/algebra/data/coercion.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/resolution/resolver.h"
#include "graft/analyzer/resolution/reuse.h"

namespace graft::analyzer {
namespace {

Error bad_frame(std::string_view subclass, const std::string& message, const Expr& where) {
  return {fmt::format("DATATYPE_MISMATCH.{}", subclass), message, where.origin()};
}

bool is_unbounded(const Expr& bound, FrameSide side) { return bound == FrameBound(side, Expr()); }

bool can_step(DataType key, DataType offset) {
  if (key.is(TypeId::date)) {
    return offset.is(TypeId::integer) || offset.is(TypeId::year_month_interval) ||
           offset == DataType::interval(IntervalUnit::day, IntervalUnit::day);
  }
  return key.is_datetime() ? offset.is_interval() : key == offset;
}

// The key of a RANGE frame with an offset.
const SortOrderNode& only_key(const WindowSpecNode& spec, const Expr& bound) {
  if (spec.order.size() == 1) return *spec.order[0].as(SortOrder);
  throw bad_frame(
      "RANGE_FRAME_MULTI_ORDER",
      fmt::format("RANGE with an offset takes one ORDER BY key, not {}.", spec.order.size()),
      bound);
}

Expr range_offset(Expr offset, DataType key, const Expr& bound) {
  if (!key.is_datetime() && can_cast(type_of(offset), key)) offset = cast_to(offset, key);
  const DataType type = type_of(offset);
  if (!type.is_numeric() && !type.is_interval()) {
    throw bad_frame("SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE",
                    fmt::format("RANGE cannot measure {} keys in {}.", to_sql(key), to_sql(type)),
                    bound);
  }
  if (can_step(key, type)) return offset;
  throw bad_frame("RANGE_FRAME_INVALID_TYPE",
                  fmt::format("RANGE cannot measure {} keys in {}.", to_sql(key), to_sql(type)),
                  bound);
}

// How far a bound lies after the current row, if it says so.
std::optional<Value> distance(const Expr& bound, const WindowSpecNode& spec, Context& context) {
  const auto& [side, written] = *bound.as(FrameBound);
  if (!written) return std::nullopt;
  if (!foldable(written)) {
    throw bad_frame("SPECIFIED_WINDOW_FRAME_WITHOUT_FOLDABLE",
                    fmt::format("The frame's offset {} is no constant.", quoted(written)), bound);
  }
  Expr offset = side == FrameSide::preceding ? resolve_alone(Negate(written), context) : written;
  if (spec.unit == FrameUnit::range) {
    offset = range_offset(offset, type_of(only_key(spec, bound).child), bound);
  }
  Value value = context.get<const Evaluator>().evaluate(offset, context);
  if (spec.unit == FrameUnit::rows && (value.is_null() || !value.type().is(TypeId::integer))) {
    throw bad_frame("SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE",
                    fmt::format("ROWS takes an INT that is not NULL, and {} is {}.",
                                quoted(written), value.is_null() ? "NULL" : to_sql(value.type())),
                    bound);
  }
  return value;
}

void check_order(const Value& start, const Value& end, const Expr& where) {
  if (start.type().id() != end.type().id()) {
    throw bad_frame("SPECIFIED_WINDOW_FRAME_DIFF_TYPES",
                    fmt::format("The frame starts with {} and ends with {}.", to_sql(start.type()),
                                to_sql(end.type())),
                    where);
  }
  if (start.is_null() || end.is_null() || std::is_lteq(compare(start, end))) return;
  throw bad_frame("SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON", "The frame ends before it starts.",
                  where);
}

Expr shifted_key(const SortOrderNode& key, const Value& distance, Context& context) {
  const Expr value = copy_of(key.child, context);
  const Expr offset = Literal(distance);
  const Expr edge =
      resolve_alone(key.ascending ? Add(value, offset) : Subtract(value, offset), context);
  // A sum of the widest decimals gives up some scale.
  const DataType type = type_of(value);
  return type.is(TypeId::decimal) && type_of(edge).scale() != type.scale() ? cast_to(edge, type)
                                                                           : edge;
}

}  // namespace

Frame resolve_frame(const WindowSpecNode& spec, Context& context) {
  if (is_unbounded(spec.start, FrameSide::following) ||
      is_unbounded(spec.end, FrameSide::preceding)) {
    throw bad_frame(
        "SPECIFIED_WINDOW_FRAME_INVALID_BOUND",
        fmt::format("A frame cannot go from {} to {}.", to_string(spec.start), to_string(spec.end)),
        spec.start);
  }
  if (is_unbounded(spec.start, FrameSide::preceding) &&
      is_unbounded(spec.end, FrameSide::following)) {
    return {};
  }
  const bool counts_rows = spec.unit == FrameUnit::rows;
  if (!counts_rows && spec.order.empty()) {
    throw bad_frame("RANGE_FRAME_WITHOUT_ORDER", "A RANGE frame needs ORDER BY.", spec.start);
  }
  const std::optional<Value> start = distance(spec.start, spec, context);
  const std::optional<Value> end = distance(spec.end, spec, context);
  if (start && end) check_order(*start, *end, spec.end);

  const auto edge = [&](const Expr& bound, const std::optional<Value>& away) -> Expr {
    if (bound.as(FrameBound)->side == FrameSide::current) {
      return counts_rows ? Literal(0) : CurrentRow();
    }
    if (!away) return {};
    return counts_rows ? Literal(*away) : shifted_key(only_key(spec, bound), *away, context);
  };
  return {spec.unit, edge(spec.start, start), edge(spec.end, end)};
}

}  // namespace graft::analyzer
