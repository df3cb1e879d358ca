// The operators on one frame's columns and rows.

#include <absl/strings/match.h>
#include <fmt/ranges.h>

#include "graft/algebra/interfaces/table_transform.h"
#include "graft/algebra/plans/hints.h"
#include "graft/algebra/plans/pipes.h"
#include "graft/algebra/plans/repartition.h"
#include "graft/algebra/plans/sample.h"
#include "graft/session/frame/deferred.h"
#include "graft/session/frame/frame.h"
#include "graft/session/frame/functions.h"

namespace graft {

using frames::Frame;

namespace {

bool lacks_column(const Error& error) {
  return error.error_class().starts_with("UNRESOLVED_COLUMN") ||
         error.error_class() == "CANNOT_RESOLVE_DATAFRAME_COLUMN";
}

// Spark's where() and order_by() reach through a projection: `select("name").order_by("age")`.
DataFrame seeing_dropped_columns(const Frame& frame, absl::FunctionRef<Plan(const Frame&)> make) {
  try {
    return frame.then(make(frame));
  } catch (const Error& error) {
    const auto wide = lacks_column(error) ? frame.widened() : std::nullopt;
    if (!wide) throw;
    const DataFrame result = wide->frame().then(make(wide->frame()));
    return result.frame().then(FrameSelect(to_exprs(frame.visible()), result.frame().input()));
  }
}

Expr row_count(uint64_t count) {
  return Literal(static_cast<int64_t>(std::min<uint64_t>(count, INT64_MAX)));
}

}  // namespace

Schema DataFrame::schema() const { return to_schema(frame_->visible()); }

ColumnNames DataFrame::columns() const {
  ColumnNames names;
  for (const AttributeRef& column : frame_->visible()) names.push_back(column->name);
  return names;
}

Col DataFrame::operator[](std::string_view name) const { return frame_->reference(name); }

DataFrame DataFrame::as(std::string name) const {
  return frame_->then(SubqueryAlias(TableName{std::move(name)}, ColumnNames(), frame_->input()));
}

DataFrame DataFrame::select(const Cols& columns) const {
  const Exprs values = frame_->bind(frames::spread(columns));
  return frame_->then(FrameSelect(values, frame_->input()));
}

DataFrame DataFrame::with_column(std::string name, const Col& value) const {
  return frame_->with_column(std::move(name), value.expr());
}

DataFrame DataFrame::with_column_renamed(std::string_view name, const std::string& new_name) const {
  Exprs values;
  for (const AttributeRef& column : frame_->visible()) {
    const bool is_it = absl::EqualsIgnoreCase(column->name, name);
    values.push_back(is_it ? Expr(UnresolvedAlias(column, new_name)) : Expr(column));
  }
  return frame_->then(FrameSelect(values, frame_->input()));
}

DataFrame DataFrame::drop(const Cols& columns) const {
  Attributes kept = frame_->visible();
  for (const Expr& dropped : frames::spread(columns)) {
    const auto* written = dropped.as(UnresolvedColumn);
    const std::string name = written ? fmt::to_string(fmt::join(written->name, ".")) : "";
    const auto has_name = [&](const AttributeRef& c) {
      return absl::EqualsIgnoreCase(c->name, name);
    };
    if (written && (std::erase_if(kept, has_name) > 0 || written->name.size() == 1)) continue;
    try {
      const ColumnSet ids(select(Col(dropped)).frame().visible());
      std::erase_if(kept, [&](const AttributeRef& column) { return ids.contains(column->id); });
    } catch (const Error& error) {
      if (!lacks_column(error)) throw;
    }
  }
  return frame_->then(FrameSelect(to_exprs(kept), frame_->input()));
}

DataFrame DataFrame::renamed(const ColumnNames& names) const {
  Exprs values = to_exprs(frame_->visible());
  if (names.size() != values.size()) {
    throw Error("ASSIGNMENT_ARITY_MISMATCH",
                fmt::format("There are {} names for {} columns.", names.size(), values.size()));
  }
  for (size_t i = 0; i < names.size(); ++i) values[i] = UnresolvedAlias(values[i], names[i]);
  return frame_->then(FrameSelect(values, frame_->input()));
}

DataFrame DataFrame::where(const Col& condition) const {
  return seeing_dropped_columns(*frame_, [&](const Frame& frame) {
    return Filter(frames::without_name(frame.bind(condition.expr())), frame.input());
  });
}

DataFrame DataFrame::order_by(const Cols& keys) const {
  return seeing_dropped_columns(*frame_, [&](const Frame& frame) {
    return PipeOrder(frame.bind(frames::sort_keys(keys)), frame.input());
  });
}

DataFrame DataFrame::limit(uint64_t count) const {
  return frame_->then(UnresolvedLimit(row_count(count), Expr(), frame_->input()));
}

DataFrame DataFrame::offset(uint64_t count) const {
  return frame_->then(UnresolvedLimit(Expr(), row_count(count), frame_->input()));
}

DataFrame DataFrame::distinct() const {
  return frame_->then(PipeSelect(true, to_exprs(frame_->visible()), frame_->input()));
}

DataFrame DataFrame::drop_duplicates(const ColumnNames& keys) const {
  if (keys.empty()) return distinct();
  Exprs grouping;
  for (const std::string& key : keys) grouping.push_back(frame_->column(key));
  Exprs values;
  for (const AttributeRef& column : frame_->visible()) {
    const bool is_key = std::ranges::find(grouping, Expr(column)) != grouping.end();
    values.push_back(is_key ? Expr(column) : fn::first(Col(column)).as(column->name).expr());
  }
  return frame_->then(Select(false, values, grouping, Expr(), {}, frame_->input()))
      .frame()
      .standing_for(frame_->scope());
}

DataFrame DataFrame::apply(std::string function, const Cols& arguments) const {
  Exprs values = frame_->bind(frames::exprs_of(arguments));
  values.insert(values.begin(), TableArgument(frame_->input()));
  return frame_->then(UnresolvedTableFunction(std::move(function), std::move(values)));
}

DataFrame DataFrame::sample(double fraction, std::optional<int64_t> seed) const {
  if (!(fraction >= 0 && fraction <= 1)) {
    throw Error("INVALID_FRACTION",
                fmt::format("A sample's fraction is from 0 to 1, and not {}.", fraction));
  }
  return frame_->then(TableSample(fraction, seed, frame_->input()));
}

DataFrame DataFrame::repartition(size_t count, const Cols& keys) const {
  if (count == 0 || count > max_partitions) {
    throw Error("INVALID_PARTITION_COUNT",
                fmt::format("There can be 1 to {} partitions, and not {}.", max_partitions, count));
  }
  const Exprs values = frame_->bind(frames::spread(keys));
  return frame_->then(Repartition(static_cast<uint32_t>(count), values, frame_->input()));
}

DataFrame DataFrame::hint(std::string name, const Cols& parameters) const {
  const Exprs arguments = frames::exprs_of(parameters);
  if (absl::EqualsIgnoreCase(name, "leading")) {
    const auto* place = arguments.size() == 1 ? arguments[0].as(Literal) : nullptr;
    const bool is_number = place && place->value.type().is_integral() && !place->value.is_null();
    if (!is_number || place->value.integer() < 1 || place->value.integer() > INT32_MAX) {
      throw Error("INVALID_HINT", "A frame's LEADING hint takes its place in the order, from 1.");
    }
    return frame_->then(
        Hinted(JoinHint::none, static_cast<uint32_t>(place->value.integer()), frame_->input()));
  }
  Hint hint(std::move(name), arguments);
  if (hint.is_for_partitions()) {
    hint.arguments = frame_->bind(hint.arguments);
    return frame_->then(
        [&](const Job& job) { return hint.partitioned(frame_->input(), &job.context()); });
  }
  if (hint.join_hint() == JoinHint::none) return *this;
  if (!arguments.empty()) {
    throw Error("INVALID_HINT", fmt::format("A frame's {} hint takes no names: give it to the "
                                            "frame that it is meant for.",
                                            hint.name));
  }
  return frame_->then(Hinted(hint.join_hint(), 0U, frame_->input()));
}

}  // namespace graft
