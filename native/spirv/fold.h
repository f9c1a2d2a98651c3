// Computes the operations on constants that decide branches and indices: those on bools and 32-bit numbers whose
// result is the same on every device. All else is left to SPIRV-Tools.
#pragma once

#include "module.h"

namespace spirv {

using Constants = std::vector<Id>;  // by id: the constant that it is known to equal, or 0

// Returns the module's own constants. Equal scalars get the same id, and a specialization constant gets none.
Constants find_constants(Module& module);
// Returns the constant that an instruction gives, or else 0.
Id fold(Module& module, const Instruction& each, const Constants& constants);

}  // namespace spirv
