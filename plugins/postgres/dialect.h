#pragma once

#include "graft/plugins/postgres/client.h"

namespace graft::postgres {

std::shared_ptr<const database::Dialect> dialect();

// As Connection::describe().
database::Description describe(Client& client, const std::string& table);

}  // namespace graft::postgres
