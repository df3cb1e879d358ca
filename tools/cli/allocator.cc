// Plans are many small nodes, which mimalloc serves faster than the C library. Its shared library
// leaves new and delete alone, so the program replaces them.

#include <mimalloc-new-delete.h>
