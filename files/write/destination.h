#pragma once

#include <set>
#include <string>
#include <vector>

#include "graft/algebra/interfaces/workers.h"
#include "graft/files/write/staging.h"
#include "graft/files/write/write_layout.h"

namespace graft::files {

// In the name of the one file of a table with no rows, which goes when others come.
inline constexpr std::string_view no_rows_mark = "-norows";

// What a write has staged.
struct NewFiles {
  std::vector<std::string> paths;  // within the target
  std::set<Partition> partitions;
};

// What is at the target of a write, and what the save mode makes of it.
class Destination {
 public:
  // Throws if these files must not be appended to, or replaced, by files with that extension.
  Destination(const Staging& staging, const WriteLayout& layout, std::string_view extension,
              const Workers& workers);

  // Whether some data file would outlast a write of no rows.
  bool keeps_data() const;
  // Stages what is kept beside the new files, and publishes the smallest folder or file that holds
  // the whole change.
  void commit(const NewFiles& added) const;

 private:
  struct Entry {
    FileInfo info;
    Partition partition{};
    bool is_hidden = false;  // or within what is

    bool is_data() const { return !info.is_folder && !is_hidden; }
  };

  void survey(const Entry& root);
  void check(const Entry& entry) const;
  bool is_replaced(const Entry& file, const NewFiles& added) const;
  std::string_view relative(const Entry& entry) const;

  const Staging& staging_;
  const WriteLayout& layout_;
  const Workers& workers_;
  std::string format_;
  bool replaces_all_;
  std::vector<Entry> entries_;  // each folder before what is in it
};

}  // namespace graft::files
