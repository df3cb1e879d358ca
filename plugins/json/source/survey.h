#pragma once

// One parallel pass over files, which settles their parts and can infer their schema.

#include <span>
#include <vector>

#include "graft/algebra/interfaces/workers.h"
#include "graft/plugins/json/source/read_options.h"
#include "graft/plugins/json/source/splitting.h"

namespace graft::json {

// Makes the split of each file certain, and counts the records. `guess`, if given, sees them all.
uint64_t survey(std::span<const DataFile> files, std::span<Split> splits,
                const ReadOptions& options, const Workers& workers, TypeGuess* guess);

}  // namespace graft::json
