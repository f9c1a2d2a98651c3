// An `if` that only chooses between two values needs no branch. Once its phis are selects, it is dead code.
#include "passes.h"

#include <algorithm>

namespace spirv {
namespace {

class Selector {
public:
    Selector(Module& module, Blocks& blocks, const Flow& flow)
        : module_(module), blocks_(blocks), flow_(flow), homes_(module.bound()) {
        for (std::size_t block = 0; block < blocks.size(); block++)
            for (const Instruction& each : blocks[block].code) homes_[each.result] = static_cast<Word>(block);
    }

    void convert(std::size_t header) {
        const Instruction* const merge = blocks_[header].merge();
        const Instruction& branch = blocks_[header].code.back();
        if (!merge || merge->op != Op::SelectionMerge || branch.op != Op::BranchConditional) return;
        const std::size_t join = flow_.index_of((*merge)[0]);
        std::vector<Instruction>& code = blocks_[join].code;
        if (code[0].op != Op::Phi || merge->has_flag(1, SelectionControl::DontFlatten)) return;
        const Id if_true = end_of_side(header, branch[1], join), if_false = end_of_side(header, branch[2], join);
        if (!if_true || !if_false || if_true == if_false) return;

        const auto is_phi = [](const Instruction& each) { return each.op == Op::Phi; };
        const auto end = std::find_if_not(code.begin(), code.end(), is_phi);
        const auto first =
            std::stable_partition(code.begin(), end, [&](const Instruction& phi) { return !suits(phi, header); });
        std::vector<Instruction> conditions;
        for (auto phi = first; phi != end; ++phi) {
            const Id condition = for_each_component(branch[0], phi->type, conditions);
            const bool is_in_order = (*phi)[1] == if_true;
            phi->op = Op::Select;
            phi->operands = {id(condition), phi->operands[is_in_order ? 0 : 2], phi->operands[is_in_order ? 2 : 0]};
        }
        code.insert(first, conditions.begin(), conditions.end());
    }

private:
    // Returns the label from which one side of the branch arrives at the merge block, if each side has just one.
    Id end_of_side(std::size_t header, Id target, std::size_t join) const {
        if (flow_.predecessors[join].size() != 2) return 0;
        const std::size_t start = flow_.index_of(target);
        for (const std::size_t from : flow_.predecessors[join])
            if (start == join ? from == header : start > header && flow_.dominates(start, from))
                return blocks_[from].label;
        return 0;
    }

    bool suits(const Instruction& phi, std::size_t header) const {
        const Op scalar = module_.scalar_of(phi.type).op;
        return scalar >= Op::TypeBool && scalar <= Op::TypeFloat && flow_.dominates(homes_[phi[0]], header) &&
               flow_.dominates(homes_[phi[2]], header);
    }

    // Before SPIR-V 1.4, a select of vectors takes a vector of conditions.
    Id for_each_component(Id condition, Id type, std::vector<Instruction>& code) {
        const Word size = module_.count_components(type);
        if (size == 1) return condition;
        const Id bools = module_.intern(Op::TypeVector, 0, {id(module_.intern(Op::TypeBool, 0)), literal(size)});
        code.push_back({Op::CompositeConstruct, bools, module_.new_id(), std::vector<Operand>(size, id(condition))});
        return code.back().result;
    }

    Module& module_;
    Blocks& blocks_;
    const Flow& flow_;
    std::vector<Word> homes_;  // by value: its block. A global counts as one of the first block
};

}  // namespace

void select_values(Module& module, Blocks& blocks, const Flow& flow) {
    Selector selector(module, blocks, flow);
    for (const std::size_t block : flow.by_dominance) selector.convert(block);
}

}  // namespace spirv
