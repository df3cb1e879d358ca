#pragma once

#include <postgres_ext.h>

#include <string>

#include "graft/algebra/data/type.h"

namespace graft::postgres {

inline constexpr Oid text_oid = 25;
inline constexpr Oid char_oid = 1042;
inline constexpr Oid varchar_oid = 1043;

// The type whose binary form Graft decodes. False for any other: that is read as text.
DataType type_for(Oid oid, int modifier);
// And the way back: 0 and empty if there is none. No array has an oid here.
Oid oid_for(DataType type);
std::string name_for(DataType type);

}  // namespace graft::postgres
