#pragma once

#include <string>

#include "graft/algebra/interfaces/source.h"

namespace graft {

// What a FileFormat opens.
class StoredRelation : public Relation {
 public:
  // A file, a folder or a glob.
  virtual const std::string& path() const = 0;
  // The columns that are in the names of folders, outermost first. Absent if it had no files.
  virtual const Schema* partition_schema() const { return nullptr; }
};

}  // namespace graft
