#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "graft/trees/error.h"

namespace graft::avro {

// An error whose message is only a clause, until `explaining` says what was being done.
struct Fault : Error {
  using Error::Error;
};

inline Fault damage(const std::string& cause) { return {"FAILED_READ_FILE", cause}; }

template <class Work>
decltype(auto) explaining(std::string_view failure, const Work& work) {
  try {
    return work();
  } catch (const Fault& fault) {
    throw Error(fault.error_class(), fmt::format("{}: {}.", failure, fault.what()));
  }
}

}  // namespace graft::avro
