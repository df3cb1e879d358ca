#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "graft/algebra/interfaces/phases.h"

namespace graft {

struct StatementText {
  std::string sql;
  size_t line = 1;  // of the script, where `sql` starts
};

// Cuts a script that arrives in pieces into statements.
class StatementSplitter {
 public:
  explicit StatementSplitter(std::shared_ptr<const Parser> parser) : parser_(std::move(parser)) {}

  void append(std::string_view piece);
  // After this, what follows the last `;` counts as a statement too.
  void finish() { finished_ = true; }
  // The next whole statement. It may be only space and comments.
  std::optional<StatementText> next();

  // What has not been handed out.
  std::string_view pending() const { return std::string_view(buffer_).substr(taken_); }

 private:
  std::shared_ptr<const Parser> parser_;
  std::string buffer_;
  size_t taken_ = 0;
  size_t line_ = 1;
  bool may_have_end_ = false;
  bool finished_ = false;
};

}  // namespace graft
