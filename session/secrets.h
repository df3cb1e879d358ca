#pragma once

// Passwords and their like are never shown or stored. An option or a setting is secret if its key
// says so (`password`, `token`, ...), or if its value is an address with a password in it.

#include <string>
#include <string_view>

#include "graft/algebra/interfaces/options.h"

namespace graft {

// False for `${env:NAME}`, which only says where the secret is.
bool is_secret(std::string_view key, std::string_view value);

// The value, or else a mark that it is secret.
std::string redacted(std::string_view key, const std::string& value);
Options redacted(Options options);

// Gives a secret option or a `url` that is `${env:NAME}` the value of that environment variable.
// Throws if it has none.
Options with_secrets(Options options);

// A statement's text, with `*` for each byte of the secrets in its OPTIONS or its SET.
std::string masked(std::string_view sql);

}  // namespace graft
