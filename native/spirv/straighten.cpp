// Tidies the blocks after a pass has changed branches.
#include "passes.h"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace spirv {
namespace {

// A switch without cases, or a loop that never repeats, is there only for its breaks. It needs none if its merge
// block is reached from nowhere but the end of its code.
bool is_needless(const Blocks& blocks, const Flow& flow, std::size_t header) {
    const Instruction &merge = *blocks[header].merge(), &last = blocks[header].code.back();
    const bool runs_once = merge.op == Op::LoopMerge ? !flow.can_run(flow.index_of(merge[1]))
                                                     : last.op == Op::Switch && last.operands.size() == 2;
    const Flow::Indices& exits = flow.predecessors[flow.index_of(merge[0])];
    if (!runs_once || exits.size() > 1 || last.op == Op::BranchConditional) return false;
    if (exits.empty() || exits[0] == header) return true;
    const Block& exit = blocks[exits[0]];
    return flow.headers[exits[0]] == header && !exit.merge() && exit.code.back().op == Op::Branch;
}

bool remove_needless_constructs(Blocks& blocks, const Flow& flow) {
    Flow::Indices needless;
    for (const std::size_t block : flow.by_dominance)
        if (blocks[block].merge() && is_needless(blocks, flow, block)) needless.push_back(block);
    for (const std::size_t block : needless) {
        std::vector<Instruction>& code = blocks[block].code;
        code[code.size() - 2] = {Op::Branch, 0, 0, {code.back().operands.back()}};
        code.pop_back();
    }
    return !needless.empty();
}

void fit_phis(Module& module, Blocks& blocks, const Flow& flow) {
    std::vector<Id> values(module.bound());  // of one phi, by the label that each comes from
    for (const std::size_t block : flow.by_dominance) {
        const Flow::Indices& predecessors = flow.predecessors[block];
        if (blocks[block].starts_loop() && predecessors.back() < block)
            throw Unsupported("the step of a loop never ends");
        for (Instruction& phi : blocks[block].code) {
            if (phi.op != Op::Phi) break;
            for (std::size_t at = 0; at < phi.operands.size(); at += 2) values[phi[at + 1]] = phi[at];
            phi.operands.clear();
            for (const std::size_t from : predecessors) {
                const Id label = blocks[from].label;
                phi.operands.push_back(id(flow.can_run(from) ? values[label] : module.intern(Op::Undef, phi.type)));
                phi.operands.push_back(id(label));
            }
        }
    }
}

// A loop's header can take in a block too, if its OpLoopMerge can stand in front of that block's branch.
bool can_take(const Block& first, const Block& second) {
    if (first.code.back().op != Op::Branch) return false;
    const Op last = second.code.back().op;
    return !first.merge() || (!second.merge() && (last == Op::Branch || last == Op::BranchConditional));
}

void append(Block& first, Block& second) {
    for (Instruction& each : second.code) {
        if (each.op != Op::Phi) break;
        each.op = Op::CopyObject;
        each.operands.pop_back();
    }
    if (first.merge()) {
        second.code.insert(second.code.end() - 1, *first.merge());
        first.code.pop_back();
    }
    first.code.pop_back();
    std::move(second.code.begin(), second.code.end(), std::back_inserter(first.code));
    second.code.clear();
}

void join(Blocks& blocks, const Flow& flow) {
    std::vector<bool> is_named(blocks.size());  // by a header
    for (const Block& block : blocks)
        for (std::size_t at = 0; block.merge() && at < (block.starts_loop() ? 2u : 1u); at++)
            is_named[flow.index_of((*block.merge())[at])] = true;
    Flow::Indices homes(blocks.size());
    std::iota(homes.begin(), homes.end(), std::size_t{0});
    Replacements labels;
    for (std::size_t block = 1; block < blocks.size(); block++) {
        if (is_named[block] || flow.predecessors[block].size() != 1) continue;
        const std::size_t home = homes[flow.predecessors[block][0]];
        if (!can_take(blocks[home], blocks[block])) continue;
        append(blocks[home], blocks[block]);
        labels.add(blocks[block].label, blocks[home].label);
        homes[block] = home;
    }
    blocks.erase(std::remove_if(blocks.begin(), blocks.end(), [](const Block& block) { return block.code.empty(); }),
                 blocks.end());
    for (Block& block : blocks)
        for (auto phi = block.code.begin(); phi->op == Op::Phi; ++phi) labels.apply(*phi);
}

}  // namespace

void straighten(Module& module, Blocks& blocks) {
    for (;;) {
        put_in_order(blocks);
        const Flow flow(blocks);
        if (remove_needless_constructs(blocks, flow)) continue;
        fit_phis(module, blocks, flow);
        return join(blocks, flow);
    }
}

}  // namespace spirv
