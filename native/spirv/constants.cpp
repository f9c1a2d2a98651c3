// Conditional constant propagation, after Wegman and Zadeck: a phi counts only the branches that have been seen to
// run. So a value that a loop never changes stays a constant, even if code that cannot run would change it.
#include "fold.h"
#include "passes.h"

namespace spirv {
namespace {

class Propagator {
public:
    Propagator(Module& module, Blocks& blocks, const Flow& flow)
        : module_(module),
          blocks_(blocks),
          flow_(flow),
          constants_(find_constants(module)),
          is_seen_(module.bound()),
          is_reached_(blocks.size()),
          targets_(blocks.size()) {}

    bool run() {
        is_reached_[0] = true;
        for (std::size_t block = 0; block < blocks_.size();) block = is_reached_[block] ? visit(block) : block + 1;
        bool has_decided = false;
        for (std::size_t block = 0; block < blocks_.size(); block++) {
            if (!is_reached_[block]) continue;
            for (Instruction& each : blocks_[block].code)
                for (Operand& operand : each.operands)
                    if (operand.is_id && constants_[operand.word]) operand.word = constants_[operand.word];
        }
        for (std::size_t block = 0; block < blocks_.size(); block++)
            if (is_reached_[block] && targets_[block] != kAny) has_decided |= decide(block);
        return has_decided;
    }

private:
    static constexpr Id kAny = ~Id{0};

    // Returns the block to visit next. That is a loop's header again, if one of its phis has lost its constant.
    std::size_t visit(std::size_t block) {
        for (const Instruction& each : blocks_[block].code)
            if (each.result) update(each, block);
        const Id target = target_of(blocks_[block].code.back());
        targets_[block] = !targets_[block] || targets_[block] == target ? target : kAny;
        std::size_t following = block + 1;
        for (const std::size_t next : flow_.successors[block]) {
            if (!leads(block, next)) continue;
            is_reached_[next] = true;
            if (next > block) continue;
            for (const Instruction& each : blocks_[next].code)
                if (each.op == Op::Phi && update(each, next)) following = next;
        }
        return following;
    }

    // Returns whether the value has just turned out to vary.
    bool update(const Instruction& each, std::size_t block) {
        Id& constant = constants_[each.result];
        if (is_seen_[each.result] && !constant) return false;
        const Id now = each.op == Op::Phi ? shared_constant(each, block) : fold(module_, each, constants_);
        const bool varies = is_seen_[each.result] && now != constant;
        is_seen_[each.result] = true;
        constant = varies ? 0 : now;
        return varies;
    }

    Id shared_constant(const Instruction& phi, std::size_t block) const {
        Id shared = 0;
        for (std::size_t at = 0; at < phi.operands.size(); at += 2) {
            if (!leads(flow_.index_of(phi[at + 1]), block)) continue;
            const Id constant = constants_[phi[at]];
            if (!constant || (shared && constant != shared)) return 0;
            shared = constant;
        }
        return shared;
    }

    bool leads(std::size_t from, std::size_t to) const {
        return targets_[from] == kAny || targets_[from] == blocks_[to].label;
    }

    Id target_of(const Instruction& last) const {
        if ((last.op != Op::BranchConditional && last.op != Op::Switch) || !constants_[last[0]]) return kAny;
        const Instruction& constant = module_[constants_[last[0]]];
        if (last.op == Op::BranchConditional) return last[constant.op == Op::ConstantTrue ? 1 : 2];
        if (constant.operands.size() != 1) return kAny;
        for (std::size_t at = 2; at < last.operands.size(); at += 2)
            if (last[at] == constant[0]) return last[at + 1];
        return last[1];
    }

    bool decide(std::size_t index) {
        Block& block = blocks_[index];
        Instruction& last = block.code.back();
        if (last.op == Op::Switch) {  // it stays for the sake of its breaks
            const bool had_cases = last.operands.size() > 2;
            last.operands = {last.operands[0], id(targets_[index])};
            return had_cases;
        }
        for (const std::size_t next : flow_.successors[index]) {
            if (next > index || leads(index, next)) continue;
            ignore_in_phis(blocks_[next], block.label);  // a loop must keep the branch back to its header
            return false;
        }
        last = {Op::Branch, 0, 0, {id(targets_[index])}};
        if (block.merge() && !block.starts_loop()) block.code.erase(block.code.end() - 2);
        return true;
    }

    static void ignore_in_phis(Block& header, Id label) {
        for (Instruction& each : header.code)
            for (std::size_t at = 0; each.op == Op::Phi && at < each.operands.size(); at += 2)
                if (each[at + 1] == label) each.operands[at] = id(each.result);
    }

    Module& module_;
    Blocks& blocks_;
    const Flow& flow_;
    Constants constants_;
    std::vector<bool> is_seen_;     // by value
    std::vector<bool> is_reached_;  // by block
    std::vector<Id> targets_;       // by block: the one label that it branches to, kAny, or 0 until it is visited
};

}  // namespace

bool propagate_constants(Module& module, Blocks& blocks, const Flow& flow) {
    return Propagator(module, blocks, flow).run();
}

}  // namespace spirv
