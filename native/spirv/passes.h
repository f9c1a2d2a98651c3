// What is done to a module in front of SPIRV-Tools' optimizer, and after it. Start at flatten.cpp and simplify.cpp.
#pragma once

#include "flow.h"

namespace spirv {

// Leaves one function, without the variables, copies and repeats that a compiler's front end makes.
void flatten(Module& module);
// Takes a flattened module, and removes the code that constants decide or that nothing needs. Returns whether it
// decided a branch or unrolled a loop, since there may be more to fold after that.
bool simplify(Module& module);
// Removes the types, constants and variables that the code does not use, with their names and decorations.
void remove_unused_declarations(Module& module);

// The entry point's blocks, in order, with each call replaced by the code that it calls.
Blocks inline_calls(Module& module, Id entry);

// Each of these passes takes blocks that are in order. One that returns a bool says whether it found any work.

// Turns each variable that is only loaded and stored, at constant indices, into values.
bool promote_variables(Module& module, Blocks& blocks, const Flow& flow);
// Uses a value that is at hand in place of computing it again, and drops those that nothing uses.
void reuse_values(const Module& module, Blocks& blocks, const Flow& flow);
// Takes each component of a vector straight from where it was computed.
void shorten_moves(Module& module, Blocks& blocks, const Flow& flow);
// Turns a phi into an OpSelect where both of its values are there before the branch.
void select_values(Module& module, Blocks& blocks, const Flow& flow);

// These passes change branches. If one returns true, the blocks must be straightened before any other pass runs.

// Replaces each value that is always the same by its constant. Returns whether that decided a branch.
bool propagate_constants(Module& module, Blocks& blocks, const Flow& flow);
// Removes the instructions, components and constructs that no effect needs. Returns whether a construct went.
bool remove_dead_code(Module& module, Blocks& blocks, const Flow& flow);
// Unrolls each innermost loop that asks for it, counts to a constant bound, and has no break or continue.
bool unroll_loops(Module& module, Blocks& blocks, const Flow& flow);

// Puts the blocks in order, fits their phis to the branches that are left, and joins those that always run together.
void straighten(Module& module, Blocks& blocks);

// Gives `min` and `max` Direct3D's result for a NaN, and with `guards_edges` all other arithmetic in its edge cases.
// It leaves out the most guards in a module that has no calls and no variables.
void guard_arithmetic(Module& module, bool guards_edges);
// Marks as precise all arithmetic that feeds a precise instruction. In a module that has calls, that is all there is.
void spread_precise(Module& module, bool everywhere);

// Removes two kinds of redundancy that SPIRV-Tools leaves.
void polish(Module& module);

}  // namespace spirv
