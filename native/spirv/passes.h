// What is done to a module in front of SPIRV-Tools' optimizer, and after it. Start at flatten.cpp.
#pragma once

#include "flow.h"

namespace spirv {

// Leaves one function, without the variables, copies and repeats that a compiler's front end makes.
void flatten(Module& module);
// Whether its code still has a variable of its own, or a loop to unroll.
bool has_variables_or_unrolling(const Module& module);

// The entry point's blocks, in order, with each call replaced by the code that it calls.
Blocks inline_calls(Module& module, Id entry);
// Turns each variable that is only loaded and stored, at constant indices, into values.
void promote_variables(Module& module, Blocks& blocks, const Flow& flow);
// Uses a value that is at hand in place of computing it again, and drops those that nothing uses.
void reuse_values(const Module& module, Blocks& blocks, const Flow& flow);

// Gives `min` and `max` Direct3D's result for a NaN, and with `guards_edges` all other arithmetic in its edge cases.
// It leaves out the most guards in a module that has no calls and no variables.
void guard_arithmetic(Module& module, bool guards_edges);
// Marks as precise all arithmetic that feeds a precise instruction. In a module that has calls, that is all there is.
void spread_precise(Module& module, bool everywhere);

// Removes two kinds of redundancy that SPIRV-Tools leaves.
void polish(Module& module);

}  // namespace spirv
