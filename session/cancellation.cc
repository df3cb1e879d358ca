#include "graft/session/cancellation.h"

#include <utility>

namespace graft {
namespace {

thread_local std::vector<std::stop_token> open_scopes;

}  // namespace

CancelScope::CancelScope(std::stop_token token) { open_scopes.push_back(std::move(token)); }
CancelScope::~CancelScope() { open_scopes.pop_back(); }
const std::vector<std::stop_token>& CancelScope::tokens() { return open_scopes; }

}  // namespace graft
