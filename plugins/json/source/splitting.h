#pragma once

// Where to cut a file, so that threads can read its parts at once.

#include <vector>

#include "graft/plugins/json/source/records.h"

namespace graft::json {

struct Split {
  std::vector<Part> parts = {Part{}};
  // Otherwise each part may start in the middle of a record, until the one before it is read.
  bool is_certain = true;
  // Once every record is known to be standard JSON, a scan need not check what it does not use.
  bool is_standard = false;
};

Split split(const DataFile& file, std::string_view encoding, const Leniency& leniency,
            size_t workers);

}  // namespace graft::json
