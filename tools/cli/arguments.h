#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace graft::cli {

// What the command line asks for.
struct Arguments {
  using Assignments = std::vector<std::pair<std::string, std::string>>;

  std::string command;
  std::optional<std::string> sql;
  std::optional<std::string> file;
  std::optional<std::string> plan;
  std::string format;

  Assignments tables;
  Assignments settings;
  std::vector<std::string> plugins;
  std::string warehouse;
  size_t threads = 0;
  std::optional<size_t> memory_limit;

  std::string folder;
  std::string kind = "rule";
  std::vector<std::string> rules;
  uint64_t seed = 1;
  std::optional<size_t> queries;

  bool keep_going = false;
  std::string phase = "physical";
  bool trace = false;
  bool trace_all = false;
  std::optional<std::string> why;
  bool analyze = false;
};

// Gives an exit status instead once it has printed the help, or a usage error.
std::variant<Arguments, int> parse_arguments(int argc, char** argv);

}  // namespace graft::cli
