#include "graft/session/statement_splitter.h"

#include <algorithm>

namespace graft {

void StatementSplitter::append(std::string_view piece) {
  buffer_.erase(0, std::exchange(taken_, 0));
  buffer_ += piece;
  may_have_end_ |= piece.find(';') != std::string_view::npos;
}

std::optional<StatementText> StatementSplitter::next() {
  if (pending().starts_with("\xEF\xBB\xBF")) taken_ += 3;  // a byte order mark
  std::optional<size_t> length;
  if (may_have_end_) length = parser_->statement_length(pending());
  may_have_end_ = length.has_value();
  if (!length && (!finished_ || pending().empty())) return std::nullopt;

  StatementText statement{std::string(pending().substr(0, length.value_or(std::string::npos))),
                          line_};
  taken_ += statement.sql.size();
  line_ += std::ranges::count(statement.sql, '\n');
  return statement;
}

}  // namespace graft
