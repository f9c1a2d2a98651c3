// Tells which instructions can be used again in place of a repeat, and which can go if nothing uses them.
#pragma once

#include "flow.h"

namespace spirv {

class Purity {
public:
    Purity(const Module& module, const Blocks& blocks);

    // Returns whether the instruction's result depends on its operands alone, and it does nothing else.
    bool holds_for(const Instruction& each) const;

private:
    std::vector<bool> is_constant_;  // by pointer: whether what it points at never changes
    std::vector<bool> is_pointer_;
};

// Returns whether the instruction only gives a result. That result may depend on memory, or on neighbouring pixels.
bool has_no_effect(const Module& module, const Instruction& each);

}  // namespace spirv
