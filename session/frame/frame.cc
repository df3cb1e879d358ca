#include "graft/session/frame/frame.h"

#include <absl/strings/match.h>

#include "graft/algebra/plans/extend.h"
#include "graft/session/cache/matching.h"
#include "graft/session/frame/deferred.h"
#include "graft/session/frame/seeds.h"
#include "graft/session/state.h"

namespace graft::frames {
namespace {

// The batches after this one see the whole query, when an action runs it.
constexpr std::string_view last_batch_of_a_step = "Resolution";

Attributes in_scope(const ColumnIds& ids, const Scope& scope) {
  Attributes found;
  for (const ScopedColumn& column : scope) {
    if (std::ranges::find(ids, column.attribute->id) != ids.end())
      found.push_back(column.attribute);
  }
  return found;
}

Error of_either_side(std::string_view column) {
  return {"AMBIGUOUS_COLUMN_REFERENCE",
          fmt::format("The column `{}` could be of either side of a self-join. Give each side a "
                      "name with as(), and take the column from that frame.",
                      column)};
}

AttributeRef current_column(const FrameColumnNode& wanted, const Lineage& lineage,
                            const Scope& scope) {
  const Attributes found = in_scope(follow(wanted.frame, wanted.id, lineage), scope);
  if (ColumnSet(found).size() > 1) throw of_either_side(wanted.name);
  if (!found.empty()) return found[0];
  throw Error("CANNOT_RESOLVE_DATAFRAME_COLUMN",
              fmt::format("The column `{}` is of another DataFrame, or was left out or replaced "
                          "on the way to this one.",
                          wanted.name));
}

}  // namespace

Frame::Frame(History history, Fragment fragment)
    : session_(std::move(history.session)),
      lineage_(std::move(history.lineage)),
      last_id_(history.last_id),
      plan_(std::move(fragment.plan)),
      scope_(std::move(fragment.columns)) {}

std::shared_ptr<Frame> Frame::resolve(History history, absl::FunctionRef<Plan(const Job&)> make) {
  const Job job(history.session, nullptr);
  const MemoryBudget::Use budget(history.session->memory);
  job.catalog().keep_caches_unread();
  Context& context = job.context();
  context.skip_ids_through(history.last_id);
  Tree plan = make(job);

  Fragment fragment;
  Context step(&context);
  step.provide(fragment);
  const auto analysis = history.session->registry.require_phase(phases::analysis);
  for (const Phase::Batch& batch : analysis->batches) {
    if (batch.strategy != Strategy::on_demand) plan = analysis->run_batch(batch.name, plan, step);
    if (batch.name == last_batch_of_a_step) break;
  }
  fragment.plan = with_seeds(Plan(plan));
  history.last_id = context.fresh_id();
  return std::shared_ptr<Frame>(new Frame(std::move(history), std::move(fragment)));
}

DataFrame Frame::start(std::shared_ptr<SessionState> session, const Plan& plan) {
  return start(std::move(session), [&](const Job&) { return plan; });
}

DataFrame Frame::start(std::shared_ptr<SessionState> session,
                       absl::FunctionRef<Plan(const Job&)> make) {
  return DataFrame(resolve({std::move(session), derive({})}, make));
}

DataFrame Frame::then(const Plan& plan) const {
  return then([&](const Job&) { return plan; });
}

DataFrame Frame::then(absl::FunctionRef<Plan(const Job&)> make) const {
  return DataFrame(resolve(next(), make));
}

std::shared_ptr<const Fragment> Frame::fragment() const {
  std::call_once(built_, [&] {
    Plan plan = plan_;
    if (!additions_.aliases.empty()) {
      Exprs columns;
      for (const ScopedColumn& column : scope_) columns.push_back(column.attribute);
      plan = Project(std::move(columns), Extend(additions_.aliases, plan));
    }
    fragment_ = std::make_shared<const Fragment>(std::move(plan), scope_);
  });
  return fragment_;
}

Plan Frame::query() const {
  return cache::with_cached_frames(FragmentUse(fragment(), false), session_->tables.caches());
}

Expr Frame::bind(const Expr& expr) const {
  const auto parser = [&] { return sql_parser(session_->registry); };
  return expr.transform(GRAFT_CASES {
    GRAFT_CASE((column), column = FrameColumn.where()) {
      return current_column(*column, lineage_, scope_);
    };
    GRAFT_CASE((text), SqlText(text)) { return parser()->expression(text, job().context()); };
    GRAFT_CASE((value, name, tries), CastToNamedType(value, name, tries)) {
      const DataType type = parser()->type(name, job().context());
      return tries ? Expr(TryCast(value, type)) : Cast(value, type);
    };
  });
}

Exprs Frame::bind(Exprs exprs) const {
  for (Expr& expr : exprs) expr = bind(expr);
  return exprs;
}

void Frame::require_beside(const Frame& other) const {
  if (session_ == other.session_) return;
  throw Error("DIFFERENT_SESSIONS", "The two DataFrames are of different sessions.");
}

Attributes Frame::visible() const {
  Attributes found;
  for (const ScopedColumn& column : scope_) {
    if (!column.hidden) found.push_back(column.attribute);
  }
  return found;
}

AttributeRef Frame::column(const std::string& name) const {
  const auto is_it = [&](const ScopedColumn& column) {
    return !column.hidden && absl::EqualsIgnoreCase(column.attribute->name, name);
  };
  if (std::ranges::count_if(scope_, is_it) != 1) {
    // The analyzer words the error.
    then(Select(false, {UnresolvedColumn(NameParts{name})}, {}, Expr(), {}, input()));
  }
  const auto found = std::ranges::find_if(scope_, is_it);
  if (found != scope_.end()) return found->attribute;
  throw Error("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION",
              fmt::format("There is no column named `{}`.", name));
}

Col Frame::reference(std::string_view name) const {
  const auto own = [&](const AttributeRef& column) {
    return FrameColumn(lineage_.as(Derived)->frame, column->id, column->name);
  };
  const NameParts parts = name_parts(name);
  if (name == "*") {
    Exprs all;
    for (const AttributeRef& column : visible()) all.push_back(own(column));
    return Col(Tuple(std::move(all)));
  }
  if (parts.size() == 1) return Col(own(column(parts[0])));

  // Only the analyzer can tell which parts are a table's name, and which are fields.
  const Plan selected =
      then(Select(false, {col(name).expr()}, {}, Expr(), {}, input())).frame().plan_;
  const auto* projection = selected != plan_ ? selected.as(Project) : nullptr;
  Exprs values = projection ? projection->columns : to_exprs(output_of(selected));
  for (Expr& value : values) {
    value = value.transform(GRAFT_CASES {
      GRAFT_CASE((column), column = Attribute.where()) { return own(column); };
      GRAFT_CASE((field, label), Alias(field, label, _)) { return UnresolvedAlias(field, label); };
    });
  }
  return Col(parts.back() == "*" ? Tuple(std::move(values)) : values[0]);
}

DataFrame Frame::join(const Frame& right,
                      absl::FunctionRef<Plan(const Frame&, Plan, Plan)> make) const {
  require_beside(right);
  const auto copy = resolve(next(), [&](const Job&) { return right.query(); });
  ColumnIds from;
  ColumnIds to;
  Scope scope = scope_;
  for (size_t i = 0; i < right.scope_.size(); ++i) {
    from.push_back(right.scope_[i].attribute->id);
    to.push_back(scope.emplace_back(copy->scope_[i]).attribute->id);
  }
  const Lineage lineage = derive({lineage_, Renumbered(from, to, right.lineage_)});
  const History history{session_, lineage, copy->last_id_};
  Plan plan = make(Frame(history, {Plan(), std::move(scope)}), input(), copy->input());
  return DataFrame(resolve(history, [&](const Job&) { return plan; }));
}

DataFrame Frame::standing_for(const Scope& earlier) const {
  ColumnIds from;
  ColumnIds to;
  Scope scope = scope_;
  auto own = scope.begin();
  for (const ScopedColumn& column : earlier) {
    if (column.hidden) continue;
    from.push_back(column.attribute->id);
    to.push_back(own->attribute->id);
    (own++)->table = column.table;
  }
  const History history{session_, derive({Renumbered(from, to, lineage_)}), last_id_};
  return DataFrame(
      std::shared_ptr<Frame>(new Frame(history, {fragment()->plan, std::move(scope)})));
}

void Frame::require_sides_named(const Expr& condition) const {
  const auto& sides = lineage_.as(Derived)->inputs;
  const auto columns = collect(condition, FrameColumn);
  const auto is_of_both = [&](const Ref<FrameColumnKind>& column) {
    const auto is_in = [&](const Lineage& side) {
      return !in_scope(follow(column->frame, column->id, side), scope_).empty();
    };
    return column->frame == columns[0]->frame && std::ranges::all_of(sides, is_in);
  };
  if (columns.size() > 1 && std::ranges::all_of(columns, is_of_both)) {
    throw of_either_side(columns[0]->name);
  }
}

std::optional<DataFrame> Frame::widened() const {
  const auto* projection = fragment()->plan.as(Project);
  if (!projection) return std::nullopt;
  Exprs columns = projection->columns;
  Scope scope = scope_;
  const Attributes shown = visible();
  for (const AttributeRef& column : output_of(projection->child)) {
    if (output_ids(fragment()->plan).contains(column->id)) continue;
    const auto hides_it = [&](const AttributeRef& other) {
      return absl::EqualsIgnoreCase(other->name, column->name);
    };
    columns.push_back(column);
    scope.push_back({column, nullptr, std::ranges::any_of(shown, hides_it)});
  }
  Fragment wide{Project(std::move(columns), projection->child), std::move(scope)};
  return DataFrame(std::shared_ptr<Frame>(new Frame(next(), std::move(wide))));
}

}  // namespace graft::frames
