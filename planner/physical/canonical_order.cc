#include "graft/planner/physical/canonical_order.h"

#include <numeric>

namespace graft::planner {
namespace {

// Huge inputs are told apart by their first nodes.
constexpr int most_fingerprinted = 500;

uint64_t mixed(uint64_t a, uint64_t b) {
  const UInt128 product = static_cast<UInt128>(a ^ 0x9e3779b97f4a7c15) * (b ^ 0xd1b54a32d192ed03);
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

uint64_t hash_of(std::string_view text) { return std::hash<std::string_view>()(text); }

uint64_t label_of(const Tree& node) {
  if (const auto* column = node.as(Attribute)) return hash_of(column->name);
  if (const auto* literal = node.as(Literal)) return hash_of(to_string(literal->value));
  if (const auto* scan = node.as(Scan)) return hash_of(scan->relation.name);
  return hash_of(node.kind().name);
}

// Tells inputs of one size apart by what they are, and then by how they are tied to others.
class Labels {
 public:
  Labels(const JoinCluster& cluster, const std::vector<float>& rows)
      : labels_(rows.size()), ties_of_(rows.size()) {
    absl::flat_hash_map<ColumnId, std::pair<size_t, uint64_t>> columns;
    for (size_t i = 0; i < rows.size(); ++i) {
      const Plan& plan = cluster.inputs[i].plan;
      labels_[i] = mixed(fingerprint(plan), std::bit_cast<uint32_t>(rows[i]));
      for (const AttributeRef& column : output_of(plan)) {
        columns[column->id] = {i, hash_of(column->name)};
      }
    }
    for (const JoinCluster::Step& step : cluster.steps) {
      const auto type = static_cast<uint64_t>(type_of_step(step.node));
      for (const Expr& conjunct : conjuncts_of_step(step.node)) {
        const uint64_t label = mixed(fingerprint(conjunct), type);
        std::vector<End>& tie = ties_.emplace_back();
        for (const ColumnId id : references(conjunct).ids()) {
          const auto column = columns.find(id);
          if (column == columns.end()) continue;
          tie.push_back({column->second.first, mixed(label, column->second.second)});
          ties_of_[tie.back().input].push_back(ties_.size() - 1);
        }
      }
    }
    for (int round = 0; round < 3; ++round) refine();
  }

  // For each input, its place in a breadth-first walk from the most unusual one. That orders the
  // middle of a long chain too, where all the labels are alike.
  std::vector<size_t> places() const {
    absl::flat_hash_map<uint64_t, size_t> counts;
    for (const uint64_t label : labels_) ++counts[label];
    std::vector<size_t> starts(labels_.size());
    std::iota(starts.begin(), starts.end(), 0);
    std::ranges::stable_sort(starts, {},
                             [&](size_t i) { return std::pair(counts[labels_[i]], labels_[i]); });

    std::vector<size_t> places(labels_.size());
    std::vector<size_t> queue;
    const auto reach = [&](size_t input) {
      if (places[input] != 0) return;
      queue.push_back(input);
      places[input] = queue.size();
    };
    size_t done = 0;
    for (const size_t start : starts) {
      for (reach(start); done < queue.size(); ++done) {
        for (const End& end : neighbours_of(queue[done])) reach(end.input);
      }
    }
    return places;
  }

 private:
  // A column that a conjunct reads.
  struct End {
    size_t input;
    uint64_t role;
  };
  uint64_t label(const End& end) const { return mixed(end.role, labels_[end.input]); }

  void refine() {
    std::vector<uint64_t> next = labels_;
    for (const std::vector<End>& tie : ties_) {
      uint64_t whole = 0;
      for (const End& end : tie) whole += label(end);
      for (const End& end : tie) next[end.input] += mixed(whole, end.role);
    }
    labels_ = std::move(next);
  }

  std::vector<End> neighbours_of(size_t input) const {
    std::vector<End> ends;
    for (const size_t tie : ties_of_[input]) {
      ends.insert(ends.end(), ties_[tie].begin(), ties_[tie].end());
    }
    std::ranges::stable_sort(ends, {}, [&](const End& end) { return label(end); });
    return ends;
  }

  std::vector<uint64_t> labels_;
  std::vector<std::vector<End>> ties_;
  std::vector<std::vector<size_t>> ties_of_;
};

}  // namespace

uint64_t fingerprint(const Tree& tree) {
  uint64_t sum = 0;
  int left = most_fingerprinted;
  walk(tree, [&](const Tree& node) {
    sum += label_of(node);
    return --left > 0 ? Next::descend : Next::stop;
  });
  return sum;
}

std::vector<size_t> canonical_numbers(const JoinCluster& cluster, Estimator& estimator) {
  // Floats, since the last digits of a product depend on the order of its factors.
  std::vector<float> rows;
  for (const JoinCluster::Input& input : cluster.inputs) {
    rows.push_back(static_cast<float>(estimator.of(input.plan).rows));
  }
  std::vector<size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  const auto rows_of = [&](size_t i) { return rows[i]; };
  std::ranges::sort(order, {}, rows_of);
  if (std::ranges::adjacent_find(order, {}, rows_of) != order.end()) {
    const std::vector<size_t> places = Labels(cluster, rows).places();
    std::ranges::sort(order, {}, [&](size_t i) { return std::pair(rows[i], places[i]); });
  }
  std::vector<size_t> numbers(order.size());
  for (size_t i = 0; i < order.size(); ++i) numbers[order[i]] = i;
  return numbers;
}

}  // namespace graft::planner
