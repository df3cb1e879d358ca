#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graft/algebra/plans/plan.h"

namespace graft {

class Relation;

// The parts of a dotted name, as written.
using TableName = std::vector<std::string>;

// A relation, or else a view: a plan as the parser gave it, which is analyzed at each use.
struct CatalogEntry {
  std::shared_ptr<const Relation> relation{};
  Plan view{};
  // With its catalog and database, where it has them.
  TableName full_name{};
  // For each of the relation's columns, the n of CHAR(n), or 0. May be empty.
  std::vector<uint32_t> padded_lengths{};
};

// Where the analyzer looks up tables. Names ignore letter case.
class Catalog {
 public:
  virtual ~Catalog() = default;
  virtual std::optional<CatalogEntry> find(const TableName& name) const = 0;
  // For suggestions after a near miss.
  virtual std::vector<std::string> names() const { return {}; }
};

}  // namespace graft
