// A plugin that is whatever the running test says, so that copies of one file can play many parts.

namespace graft {
struct ModuleEntry;
}

extern "C" __attribute__((visibility("default"))) const graft::ModuleEntry* scripted_entry();

extern "C" __attribute__((visibility("default"))) const graft::ModuleEntry* graft_module() {
  return scripted_entry();
}
