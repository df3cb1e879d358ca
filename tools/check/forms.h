#pragma once

// The expressions that the generator can write.

#include <string>
#include <string_view>
#include <vector>

#include "graft/tools/check/trial.h"
#include "graft/trees/context.h"

namespace graft::check {

// A type in a signature. In one use of a form, slots with the same variable have the same type.
struct Slot {
  char variable = 0;
  std::vector<DataType> types{};
  bool small_literal = false;
  // Where a pattern for the form's node has this operand: "left", "branches.0.result".
  std::string path{};
};

struct Form {
  Role role = Role::operation;
  std::string kind;      // of the node that it becomes, if any
  std::string function;  // if that is a call
  std::string sql;
  Slot result;
  std::vector<Slot> operands{};
  int weight = 1;
  bool is_random = false;

  // Its operands then hold no subquery, and no random value, which each element would draw anew.
  bool has_lambda() const { return sql.find("->") != std::string::npos; }
};

const std::vector<Form>& standard_forms();

// The ways to call a registered function, found by trying it on the sampled types.
std::vector<Form> forms_of_function(const std::string& name, size_t max_arguments,
                                    Context& context);

}  // namespace graft::check
