// How plans print: a node's name, its own fields, and then its children.

#include "graft/algebra/interfaces/source.h"
#include "graft/algebra/plans/logical.h"
#include "graft/algebra/plans/physical.h"

namespace graft {
namespace {

template <class List>
void show_list(Printer& out, const char* label, const List& list) {
  out << label << '[' << list << ']';
}

void show_optional(Printer& out, const char* label, const Expr& expr) {
  if (expr) out << label << expr;
}

void show_limit(Printer& out, const std::optional<uint64_t>& count, uint64_t offset) {
  out << (count ? std::to_string(*count) : "all");
  if (offset != 0) out << ", offset=" << std::to_string(offset);
}

// A column that has lost fields shows what is left: `s#1: struct<a:int>`.
void show_scan(Printer& out, const char* name, const auto& scan) {
  out << name << scan.relation.name << " [";
  const bool prunes = scan.relation.relation && scan.relation->prunes_fields();
  for (size_t i = 0; i < scan.output.size(); ++i) {
    out << (i == 0 ? "" : ", ") << scan.output[i];
    if (!prunes || i >= scan.ordinals.size()) continue;
    const Schema& schema = scan.relation->schema();
    const DataType type = scan.output[i]->type;
    if (scan.ordinals[i] < schema.size() && schema[scan.ordinals[i]].type != type) {
      out << ": " << to_string(type);
    }
  }
  out << ']';
}

template <class Inputs>
void show_union(Printer& out, const Attributes& output, const Inputs& inputs) {
  show_list(out, " ", output);
  for (const Tree& input : inputs) out << ' ' << input;
}

}  // namespace

GRAFT_SHOW(Scan) { show_scan(out, "Scan ", *node); }

GRAFT_SHOW(Values) {
  show_list(out, "Values ", node->output);
  show_list(out, ", rows=", node->rows);
}

GRAFT_SHOW(Project) {
  show_list(out, "Project ", node->columns);
  out << ' ' << node->child;
}

GRAFT_SHOW(Filter) { out << "Filter " << node->condition << ' ' << node->child; }

GRAFT_SHOW(Aggregate) {
  show_list(out, "Aggregate ", node->keys);
  show_list(out, ", ", node->aggregates);
  out << ' ' << node->child;
}

GRAFT_SHOW(Join) {
  out << "Join " << to_string(node->type) << ", " << node->condition;
  out << ' ' << node->left << ' ' << node->right;
}

GRAFT_SHOW(MarkJoin) {
  out << "MarkJoin " << node->mark << ", " << node->condition << ", test=" << node->test;
  out << ' ' << node->left << ' ' << node->right;
}

GRAFT_SHOW(Sort) {
  show_list(out, "Sort ", node->order);
  out << ' ' << node->child;
}

GRAFT_SHOW(Limit) {
  show_limit(out << "Limit ", node->count, node->offset);
  out << ' ' << node->child;
}

GRAFT_SHOW(Union) { show_union(out << "Union", node->output, node->inputs); }

GRAFT_SHOW(Expand) {
  show_list(out, "Expand ", node->output);
  show_list(out, ", ", node->projections);
  out << ' ' << node->child;
}

GRAFT_SHOW(ScanExec) {
  show_scan(out, "ScanExec ", *node);
  if (!node->filters.empty()) show_list(out, ", pushed=", node->filters);
}

GRAFT_SHOW(ValuesExec) {
  show_list(out, "ValuesExec ", node->output);
  show_list(out, ", rows=", node->rows);
}

GRAFT_SHOW(FilterExec) { out << "FilterExec " << node->condition << ' ' << node->child; }

GRAFT_SHOW(ProjectExec) {
  show_list(out, "ProjectExec ", node->columns);
  out << ' ' << node->child;
}

GRAFT_SHOW(HashAggregateExec) {
  show_list(out, "HashAggregateExec ", node->keys);
  show_list(out, ", ", node->aggregates);
  out << ' ' << node->child;
}

GRAFT_SHOW(HashJoinExec) {
  out << "HashJoinExec " << to_string(node->mode);
  if (node->id != 0) out << ", id=" << std::to_string(node->id);
  show_list(out, ", keys=", node->keys);
  show_optional(out, ", residual=", node->residual);
  show_optional(out, ", test=", node->test);
  show_optional(out, ", mark=", node->mark);
  show_list(out, ", output=", node->output);
  out << ' ' << node->probe << ' ' << node->build;
}

GRAFT_SHOW(JoinFilterExec) {
  out << "JoinFilterExec " << node->value << ", join=" << std::to_string(node->join);
  out << ", key=" << std::to_string(node->key) << (node->steady ? ", steady " : " ");
  out << node->child;
}

GRAFT_SHOW(SortExec) {
  show_list(out, "SortExec ", node->order);
  if (node->limit) out << ", limit=" << std::to_string(*node->limit);
  out << ' ' << node->child;
}

GRAFT_SHOW(LimitExec) {
  show_limit(out << "LimitExec ", node->count, node->offset);
  out << ' ' << node->child;
}

GRAFT_SHOW(UnionExec) { show_union(out << "UnionExec", node->output, node->inputs); }

GRAFT_SHOW(ExpandExec) {
  show_list(out, "ExpandExec ", node->output);
  show_list(out, ", ", node->projections);
  out << ' ' << node->child;
}

}  // namespace graft
