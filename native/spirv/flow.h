// A function as blocks, and how control flows between them.
#pragma once

#include "module.h"

namespace spirv {

struct Block {
    Id label;
    std::vector<Instruction> code = {};  // it ends in a branch or the like

    // Its OpLoopMerge or OpSelectionMerge, if it starts a construct.
    const Instruction* merge() const;
    std::vector<Id> successors() const;
};

using Blocks = std::vector<Block>;

// Puts each construct's blocks between its header and its merge block, and drops those that cannot run. One that a
// header names must stay, but loses its code.
void put_in_order(Blocks& blocks);

// Of blocks that are in order. It names each by its index.
class Flow {
public:
    using Indices = std::vector<std::size_t>;

    std::vector<Indices> predecessors, successors;
    // The blocks that can run. Each is followed by all that it dominates.
    Indices by_dominance;

    explicit Flow(const Blocks& blocks);

    bool can_run(std::size_t block) const { return sizes_[block] != 0; }
    bool dominates(std::size_t first, std::size_t second) const {
        return positions_[second] - positions_[first] < sizes_[first];  // an earlier position wraps around
    }
    // For each block, those in which its dominance ends.
    std::vector<Indices> frontiers() const;

private:
    std::size_t common_dominator(std::size_t first, std::size_t second) const;

    Indices dominators_;
    Indices positions_, sizes_;  // of each block's range in `by_dominance`
};

}  // namespace spirv
