#pragma once

#include <optional>
#include <string>

#include "graft/session/session.h"
#include "graft/testing/sql/test_file.h"

namespace graft::sql_test {

// What a record gives, as it would stand after `----`.
struct Answer {
  Lines lines;
  bool in_any_order = false;           // after the first line
  std::optional<std::string> error{};  // the whole text, if the record failed

  bool matches(Lines expected) const;
};

// `folder` takes the place of ${DIR}.
Answer answer_to(const Record& record, const std::string& folder, Session& session);

}  // namespace graft::sql_test
