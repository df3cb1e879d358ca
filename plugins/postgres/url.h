#pragma once

#include <map>
#include <string>

#include "graft/algebra/interfaces/database.h"

namespace graft::postgres {

// The properties that the driver takes, under the names that PostgreSQL's JDBC driver has for them.
std::vector<std::string_view> property_names();

struct Target {
  std::map<std::string, std::string> keywords;  // libpq's
  absl::Duration connect_timeout;
  absl::Duration socket_timeout;
};

// From `//host:port,host:port/database?key=value`, any part of which may be missing, or `database`.
// libpq's own parser takes other keys, and its errors show the password.
Target target_of(const database::Endpoint& endpoint);

}  // namespace graft::postgres
