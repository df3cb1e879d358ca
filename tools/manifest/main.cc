// Writes the manifest of a module: graft-manifest libfoo.so libfoo.manifest

#include <exception>
#include <fstream>
#include <iostream>

#include "graft/rules/loader.h"

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: graft-manifest MODULE MANIFEST\n";
    return 1;
  }
  try {
    const auto names = graft::manifest(graft::load_module(argv[1]));
    std::ofstream out(argv[2]);
    out.exceptions(std::ios::failbit | std::ios::badbit);
    for (const auto& name : names) out << name << '\n';
    out.close();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
