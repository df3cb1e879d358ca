#include "graft/planner/logical/field_uses.h"

#include <absl/container/flat_hash_set.h>

#include "graft/algebra/data/narrowing.h"
#include "graft/algebra/expressions/lambda.h"
#include "graft/algebra/plans/generate.h"
#include "graft/algebra/plans/hints.h"
#include "graft/algebra/plans/sample.h"
#include "graft/algebra/plans/window.h"

namespace graft::optimizer {
namespace {

constexpr uint32_t element = 0;
constexpr uint32_t entry_value = 1;

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

Use of_elements(Use each) { return Use::of_part(element, std::move(each)); }
Use of_values(Use each) { return of_elements(Use::of_part(entry_value, std::move(each))); }

// What a function reads of its first argument, when `result` is read of what it gives. Those named
// here only move values about, and so work the same on a narrowed type.
Use first_argument_use(std::string_view name, const Exprs& arguments, const Use& result) {
  const bool of_map = type_of(arguments[0]).is(TypeId::map);
  if (is_one_of(name,
                {"size", "cardinality", "array_size", "map_keys", "map_contains_key", "count"})) {
    return {};
  }
  if (is_one_of(name, {"[]", "get", "element_at", "try_element_at", "flatten"})) {
    return of_map ? of_values(result) : of_elements(result);
  }
  if (is_one_of(name, {"slice", "reverse", "shuffle", "array_compact", "map_entries", "inline",
                       "inline_outer", "first", "first_value", "last", "last_value", "any_value",
                       "nth_value", "max_by", "min_by"})) {
    return result;
  }
  // A generator's result is an array of its rows.
  if (is_one_of(name, {"explode", "explode_outer", "posexplode", "posexplode_outer"})) {
    return of_map ? result : of_elements(result.part(element).part(0));
  }
  if (name == "[].field") {
    const auto field = static_cast<uint32_t>(arguments[1].as(Literal)->value.integer());
    return of_elements(Use::of_part(field, result.part(element)));
  }
  if (name == "map_values") return of_values(result.part(element));
  return is_one_of(name, {"collect_list", "array_agg"}) ? result.part(element) : Use::whole();
}

// Hands uses down from expressions to their leaves: to the columns, or in a lambda's body to the
// variables.
class Reads {
 public:
  Uses columns;
  Uses parameters;
  Uses captures;

  void add(const Expr& expr, const Use& use) {
    pending_.emplace_back(expr, use);
    while (!pending_.empty()) {
      const auto [next, wanted] = std::move(pending_.back());
      pending_.pop_back();
      // All is read of a value that has no parts, so a second visit would add nothing.
      if (type_of(next).is_nested()) {
        hand_down(next, wanted);
      } else if (next.size() > 1 && seen_.insert(next.node()).second) {
        hand_down(next, Use::whole());
      }
    }
  }

 private:
  void hand_down(const Expr& expr, const Use& use) {
    if (const auto* column = expr.as(Attribute)) return columns[column->id].add(use);
    if (const auto* variable = expr.as(LambdaVariable)) {
      return (expr.is(LambdaParameter) ? parameters : captures)[variable->index].add(use);
    }
    if (const auto* call = expr.as(HigherOrderCall)) return through_lambdas(*call, use);
    const Exprs operands = expr.children();
    for (size_t i = 0; i < operands.size(); ++i) {
      if (i == 0 && type_of(operands[0]).is_nested()) {
        if (Use part = first_operand_use(expr, use); !part.is_whole()) {
          pending_.emplace_back(operands[0], std::move(part));
          continue;
        }
      }
      read_whole(operands[i]);
    }
  }

  static Use first_operand_use(const Expr& expr, const Use& use) {
    if (expr.is(NullTest)) return {};
    if (const auto* field = expr.as(GetField)) return Use::of_part(field->index, use);
    const auto through = [&](const auto* call) {
      return first_argument_use(call->function.name, call->arguments, use);
    };
    if (const auto* call = expr.as(Call)) return through(call);
    if (const auto* call = expr.as(GeneratorCall)) return through(call);
    if (const auto* call = expr.as(WindowCall); call && !call->arguments.empty()) {
      return through(call);
    }
    const auto* call = expr.as(AggregateCall);
    return call && !call->distinct ? through(call) : Use::whole();
  }

  void through_lambdas(const HigherOrderCallNode& call, const Use& use) {
    const std::string& name = call.function.name;
    Reads inside;
    for (const Lambda& lambda : call.lambdas) {
      inside.add(lambda.as(Closure)->body, name == "transform" ? use.part(element) : Use::whole());
    }
    for (uint32_t i = 0; i < call.captures.size(); ++i) {
      pending_.emplace_back(call.captures[i], inside.captures[i]);
    }
    if (!is_one_of(name, {"transform", "filter", "exists", "forall"})) {
      for (const Expr& value : call.values) read_whole(value);
      return;
    }
    Use array = of_elements(inside.parameters[0]);
    if (name == "filter") array.add(use);
    pending_.emplace_back(call.values[0], std::move(array));
  }

  void read_whole(const Expr& expr) {
    if (!type_of(expr).is_nested() || seen_.insert(expr.node()).second) {
      pending_.emplace_back(expr, Use::whole());
    }
  }

  std::vector<std::pair<Expr, Use>> pending_;
  absl::flat_hash_set<const Node*> seen_;  // those that are read whole
};

// Whether a node reads its children's columns only through its expressions, and gives those that
// it hands on whatever types they have. A Union does not, nor need a plugin's node.
bool follows_its_input(const Plan& node) {
  return node.is(Project) || node.is(Filter) || node.is(Aggregate) || node.is(Join) ||
         node.is(MarkJoin) || node.is(Sort) || node.is(Limit) || node.is(Window) ||
         node.is(Generate) || node.is(TableSample) || node.is(Hinted) || node.is(Expand);
}

// Each of a generator's columns that is so much as named has to stay.
Use use_of_rows(const GenerateNode& generate, const ColumnSet& named, Uses& columns) {
  const size_t width = type_of(generate.generator).element().fields().size();
  const auto fields = std::span(generate.output).last(width);
  Use row;
  for (uint32_t i = 0; i < width; ++i) {
    if (named.contains(fields[i]->id)) row.add(Use::of_part(i, columns[fields[i]->id]));
  }
  return of_elements(row);
}

// A column that is the same in every copy of a row has one type in all, whatever that becomes.
void read_copies(const ExpandNode& expand, Reads& reads) {
  for (size_t i = 0; i < expand.output.size(); ++i) {
    const auto value = [i](const Expr& row) { return row.as(Tuple)->values[i]; };
    const Exprs& rows = expand.projections;
    const bool same = std::ranges::adjacent_find(rows, std::not_equal_to(), value) == rows.end();
    for (const Expr& row : rows) {
      reads.add(value(row), same ? reads.columns[expand.output[i]->id] : Use::whole());
    }
  }
}

}  // namespace

const Use& Use::whole() {
  static const Use all = [] {
    Use use;
    use.is_whole_ = true;
    return use;
  }();
  return all;
}

Use Use::of_part(uint32_t index, Use part) {
  Use use;
  use.parts_.emplace(index, std::move(part));
  return use;
}

const Use& Use::part(uint32_t index) const {
  static const Use nothing;
  if (is_whole_) return *this;
  const auto found = parts_.find(index);
  return found == parts_.end() ? nothing : found->second;
}

void Use::add(const Use& other) {
  is_whole_ |= other.is_whole_;
  for (const auto& [index, part] : other.parts_) parts_[index].add(part);
}

DataType Use::narrow(DataType type) const {
  if (is_whole_ || !type.is_nested() || !type.user_name().empty()) return type;
  if (type.is(TypeId::structure)) return narrow_struct(type);
  if (type.is(TypeId::array)) return DataType::array(part(element).narrow(type.element()));
  return DataType::map(type.key(), part(element).part(entry_value).narrow(type.value()));
}

DataType Use::narrow_struct(DataType type) const {
  const auto fields = type.fields();
  const bool may_drop = can_lose_fields(type);
  std::vector<Field> kept;
  const auto keep = [&](uint32_t i) {
    kept.push_back({fields[i].name, part(i).narrow(fields[i].type), fields[i].nullable});
  };
  for (uint32_t i = 0; i < fields.size(); ++i) {
    if (!may_drop || parts_.contains(i)) keep(i);
  }
  // A columnar file tells whether a struct is NULL only beside the values of one of its fields.
  if (kept.empty() && !fields.empty()) {
    const auto cost = [](const Field& field) { return field.type.storage(); };
    keep(std::ranges::min_element(fields, {}, cost) - fields.begin());
  }
  return DataType::structure(std::move(kept));
}

// Parents come first, and only they can read a node's columns.
Uses uses_in(const Plan& plan) {
  Reads reads;
  ColumnSet named;
  const auto read = [&](const Exprs& exprs) {
    for (const Expr& expr : exprs) reads.add(expr, Use::whole());
  };
  const auto read_output = [&](const Plan& node) {
    named |= output_ids(node);
    read(to_exprs(output_of(node)));
  };
  const auto define = [&](const Exprs& columns) {
    for (const Expr& column : columns) {
      if (const auto* alias = column.as(Alias)) reads.add(alias->child, reads.columns[alias->id]);
    }
  };
  read_output(plan);
  walk(plan, [&](const Tree& tree) {
    if (!Plan::holds(tree)) return Next::skip_children;
    const Plan node(tree);
    if (node.is(Scan)) return Next::skip_children;
    if (!follows_its_input(node)) std::ranges::for_each(node.children(), read_output);
    if (const auto* generate = node.as(Generate)) {
      reads.add(generate->generator, use_of_rows(*generate, named, reads.columns));
    } else if (const auto* project = node.as(Project)) {
      define(project->columns);
    } else if (const auto* aggregate = node.as(Aggregate)) {
      read(aggregate->keys);
      define(aggregate->aggregates);
    } else if (const auto* window = node.as(Window)) {
      read(window->partition);
      read(window->order);
      define(window->calls);
    } else if (const auto* expand = node.as(Expand)) {
      read_copies(*expand, reads);
    } else {
      read(node.children<Expr>());
    }
    named |= node.facts().needs;
    return Next::descend;
  });
  return std::move(reads.columns);
}

}  // namespace graft::optimizer
