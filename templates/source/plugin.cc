// A data source that gives the lines of a text file:
//   CREATE TEMPORARY VIEW t USING lines OPTIONS (path 'notes.txt')
//   graft sql --table t=notes.lines

#include <fstream>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/simple_source.h"

using namespace graft;

// To be told which columns and rows a query needs, derive from PrunedFilteredScan instead.
class Lines : public TableScan {
 public:
  explicit Lines(const Options& options)
      : TableScan({{"number", TypeId::bigint}, {"text", TypeId::string}}),
        path_(options.required("path", "lines")) {}

  void read(const ScanPart& /*part*/, RowWriter& rows) const override {
    std::ifstream file(path_);
    if (!file) throw Error("PATH_NOT_FOUND", "Cannot open " + path_ + ".");
    std::string line;
    for (int64_t number = 1; std::getline(file, line); ++number) {
      if (line.ends_with('\r')) line.pop_back();
      if (!rows.add(number, line)) return;
    }
    if (file.bad()) throw Error("FAILED_READ_FILE", "Cannot read " + path_ + ".");
  }

 private:
  std::string path_;
};

GRAFT_PLUGIN(module) { define_source<Lines>(module, "lines", {"path"}); }
