#include <fstream>

#include "graft/testing/source_suite.h"

// Checks what the source does with columns, filters, limits and the rest against its full scan of
// `t`. The queries come from the rows, so give it awkward ones.
GRAFT_SOURCE_SUITE(Lines) {
  std::ofstream file("suite.lines");
  for (int i = 0; i < 100; ++i) file << "line " << i << "\nLINE 1\n\n100%_\r\n";
  file.close();
  session.load_plugin(PLUGIN_PATH);
  session.register_table("t", "suite.lines");
}
