#include "graft/runtime/join/join_spec.h"

#include <absl/container/flat_hash_map.h>

#include "graft/algebra/algebra.h"

namespace graft {
namespace {

Attributes only(Attributes attributes, const ColumnSet& wanted) {
  std::erase_if(attributes,
                [&](const AttributeRef& column) { return !wanted.contains(column->id); });
  return attributes;
}

Attributes payload_of(const HashJoinExecNode& join) {
  ColumnSet read(join.output);
  if (join.residual) read |= references(join.residual);
  if (join.test) read |= references(join.test);
  return only(output_of(join.build), read);
}

JoinKeys keys_of(const Exprs& keys) {
  Schema fields;
  std::vector<uint32_t> strict_keys;
  for (const Expr& key : keys) {
    if (key.is(EqualTo)) strict_keys.push_back(static_cast<uint32_t>(fields.size()));
    fields.push_back({"", type_of(key.as(Comparison)->left), key.is(EqualNullSafe)});
  }
  return {RowFormat(fields, RowFormat::Use::join_key), std::move(strict_keys)};
}

// One side of each key, and then `more`.
Exprs side_of(const Exprs& keys, Expr ComparisonNode::* side, const Attributes& more = {}) {
  Exprs values;
  for (const Expr& key : keys) values.push_back(key.as(Comparison)->*side);
  values.insert(values.end(), more.begin(), more.end());
  return values;
}

}  // namespace

JoinSpec::JoinSpec(const HashJoinExecNode& join, Context& context)
    : payload_(payload_of(join)),
      mode(join.mode),
      keys(keys_of(join.keys)),
      build_columns(side_of(join.keys, &ComparisonNode::right, payload_), output_of(join.build),
                    context),
      probe_keys(side_of(join.keys, &ComparisonNode::left), output_of(join.probe), context) {
  Attributes available;
  absl::flat_hash_map<ColumnId, JoinColumn> sources;
  const auto offer = [&](JoinColumn::Side side, const Attributes& columns) {
    for (uint32_t i = 0; i < columns.size(); ++i) {
      sources.emplace(columns[i]->id, JoinColumn{side, i, columns[i]->type});
      available.push_back(columns[i]);
    }
  };
  offer(JoinColumn::Side::probe, output_of(join.probe));
  offer(JoinColumn::Side::build, payload_);
  if (join.mark) offer(JoinColumn::Side::mark, {to_attribute(join.mark)});

  const auto locate = [&](const Attributes& columns) {
    JoinColumns located;
    for (const AttributeRef& column : columns) located.push_back(sources.at(column->id));
    return located;
  };
  output = locate(join.output);
  // A condition runs on a batch of just the columns that it reads.
  if (join.residual) {
    const Attributes read = only(available, references(join.residual));
    residual_columns = locate(read);
    residual.emplace(join.residual, read, context);
  }
  if (join.test) {
    const Attributes read = only(available, references(join.test));
    test_columns = locate(read);
    test.emplace(Exprs{join.test}, read, context);
  }
}

}  // namespace graft
