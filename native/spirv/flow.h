// A function as blocks, and how control flows between them.
#pragma once

#include "module.h"

namespace spirv {

struct Block {
    Id label;
    std::vector<Instruction> code = {};  // it ends in a branch or the like

    // Returns the block's OpLoopMerge or OpSelectionMerge, if it starts a construct.
    const Instruction* merge() const;
    bool starts_loop() const { return merge() && merge()->op == Op::LoopMerge; }
    std::vector<Id> successors() const;
};

using Blocks = std::vector<Block>;

// These two move the code of a module's only function into blocks, and back. Its OpFunction stays in the body.
Blocks take_blocks(Module& module);
void put_blocks(Module& module, Blocks blocks);

// Puts each construct's blocks between its header and its merge block, and drops those that cannot run. One that a
// header names must stay, but loses its code.
void put_in_order(Blocks& blocks);

// Describes the control flow between blocks that are in order. It names each block by its index.
class Flow {
public:
    using Indices = std::vector<std::size_t>;

    std::vector<Indices> predecessors, successors;
    // The blocks that can run. Each is followed by all that it dominates.
    Indices by_dominance;
    // For each block, the header of the innermost construct around it, or the number of blocks if there is none.
    // A header lies outside the construct that it starts.
    Indices headers;

    explicit Flow(const Blocks& blocks);

    std::size_t index_of(Id label) const { return indices_.at(label); }
    bool can_run(std::size_t block) const { return sizes_[block] != 0; }
    bool dominates(std::size_t first, std::size_t second) const {
        return positions_[second] - positions_[first] < sizes_[first];  // an earlier position wraps around
    }
    // For each block, those in which its dominance ends.
    std::vector<Indices> frontiers() const;

private:
    std::size_t common_dominator(std::size_t first, std::size_t second) const;

    std::vector<Word> indices_;  // by label
    Indices dominators_;
    Indices positions_, sizes_;  // of each block's range in `by_dominance`
};

}  // namespace spirv
