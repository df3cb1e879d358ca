// A type for IPv4 addresses, with the functions that make and read its values:
//   SELECT ipv4_text(max(ipv4(address))) FROM requests

#include <arpa/inet.h>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/kernel.h"

using namespace graft;

namespace {

// ipv4(text)
struct Parse {
  Status operator()(int64_t& out, std::string_view text) const {
    in_addr address{};
    if (inet_pton(AF_INET, std::string(text).c_str(), &address) != 1) return Status::failed;
    out = ntohl(address.s_addr);
    return Status::ok;
  }
  static Error error(const Failure& failure) {
    return {"INVALID_IPV4", to_string(failure.arguments[0]) + " is not an IPv4 address."};
  }
};

// ipv4_text(address)
struct Print {
  Status operator()(StringRef& out, Arena& arena, int64_t address) const {
    out = arena.copy(fmt::format("{}.{}.{}.{}", address >> 24 & 255, address >> 16 & 255,
                                 address >> 8 & 255, address & 255));
    return Status::ok;
  }
};

}  // namespace

GRAFT_PLUGIN(module) {
  // It is stored, sorted, grouped and joined as a bigint, but never mixes with one.
  const DataType ipv4 = DataType::named("ipv4", TypeId::bigint);
  define_function<Parse>(module, {"ipv4"}, {TypeId::string}, ipv4);
  define_function<Print>(module, {"ipv4_text"}, {ipv4}, TypeId::string);
}
