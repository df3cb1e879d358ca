#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graft::test {

struct Predicate {
  std::string sql;
  std::vector<Predicate> simpler{};  // to try in its place
};

// A query of one table, in the pieces that can be taken out of it.
struct Query {
  struct Key {
    std::string value;
    std::string direction;
  };

  // It gives the sort keys, then the grouping keys, and then `select`.
  std::vector<Key> order{};
  std::vector<std::string> group{};
  std::vector<std::string> select{};
  // With these, the table is joined to itself, as `a` and `b`.
  std::string join{};
  std::string on{};
  std::string lateral_view{};
  std::vector<Predicate> where{};
  std::optional<uint64_t> limit{};
  uint64_t offset = 0;
  // How far a floating-point total may be off, since it depends on the order of the rows.
  double tolerance = 0;

  std::string sql(std::string_view table) const;
  // Each lacks one piece, or has a simpler one.
  std::vector<Query> smaller() const;
};

}  // namespace graft::test
