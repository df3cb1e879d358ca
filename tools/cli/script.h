#pragma once

#include <optional>
#include <string>

#include "graft/session/session.h"
#include "graft/session/statement_splitter.h"
#include "graft/tools/cli/arguments.h"

namespace graft::cli {

// For the failure that errno tells of.
Error unreadable(const std::string& file);

// The statements of -e, of -f, or else of standard input, each as soon as it is whole.
class Script {
 public:
  Script(const Arguments& arguments, const Session& session);
  Script(const Script&) = delete;
  ~Script();

  std::optional<StatementText> next();

 private:
  void read_more();

  StatementSplitter splitter_;
  std::string name_;
  int descriptor_ = 0;  // negative after the end
};

}  // namespace graft::cli
