// The functions that need RE2 or ICU.

#include "graft/plugins/regex/families.h"

GRAFT_PLUGIN(module) {
  graft::regex::define_searches(module);
  graft::regex::define_urls(module);
  graft::regex::define_sentences(module);
}
