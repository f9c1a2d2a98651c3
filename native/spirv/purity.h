// Which instructions can be used again in place of a repeat, and which can go if nothing uses them.
#pragma once

#include "flow.h"

namespace spirv {

class Purity {
public:
    Purity(const Module& module, const Blocks& blocks);

    // Whether its result depends on its operands alone, and it does nothing else.
    bool holds_for(const Instruction& each) const;

private:
    std::vector<bool> is_constant_;  // by pointer: whether what it points at never changes
    std::vector<bool> is_pointer_;
};

// Whether it does no more than give a result. That result may depend on memory, or on the neighbouring pixels.
bool has_no_effect(const Module& module, const Instruction& each);

}  // namespace spirv
