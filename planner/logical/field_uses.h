#pragma once

// Which parts of nested values a query reads.

#include <absl/container/node_hash_map.h>

#include <map>

#include "graft/algebra/algebra.h"

namespace graft::optimizer {

// What is read of a value, beyond its shape: where it has NULLs, the sizes of its arrays, and the
// keys of its maps.
class Use {
 public:
  static const Use& whole();
  // A struct's parts are its fields. An array has one, its element, and so has a map: its entry.
  static Use of_part(uint32_t index, Use part);

  bool is_whole() const { return is_whole_; }
  const Use& part(uint32_t index) const;
  void add(const Use& other);

  // The least of `type` that serves it.
  DataType narrow(DataType type) const;

 private:
  DataType narrow_struct(DataType type) const;

  bool is_whole_ = false;
  std::map<uint32_t, Use> parts_;
};

// By column, for the nested ones. Nothing but its shape is read of a column that has no entry.
using Uses = absl::node_hash_map<ColumnId, Use>;
Uses uses_in(const Plan& plan);

}  // namespace graft::optimizer
