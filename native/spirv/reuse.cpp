// Value numbering, and the removal of values that nothing uses.
#include "passes.h"

#include <algorithm>
#include <unordered_map>

namespace spirv {
namespace {

// Knows the instructions whose result depends on their operands alone, and that do nothing else.
class Purity {
public:
    Purity(const Module& module, const Blocks& blocks) : is_constant_(module.bound()), is_pointer_(module.bound()) {
        std::vector<bool> is_block(module.bound()), changes(module.bound());
        for (const Instruction& each : module.declarations) {
            if (each.op == Op::Decorate) {
                const bool is_helper = each.has(1, Decoration::BuiltIn) && each.has(2, BuiltIn::HelperInvocation);
                if (is_helper || each.has(1, Decoration::Volatile)) changes[each[0]] = true;
                if (each.has(1, Decoration::Block)) is_block[each[0]] = true;
            } else if (each.op == Op::TypeArray || each.op == Op::TypeRuntimeArray) {
                is_block[each.result] = is_block[each[0]];
            } else if (each.op == Op::Variable) {
                // Up to SPIR-V 1.3 a storage buffer is a Uniform too, but no Block.
                const bool is_cbuffer = each.has(0, StorageClass::Uniform) && is_block[module[each.type][1]];
                const bool is_given = each.has(0, StorageClass::Input) || each.has(0, StorageClass::PushConstant);
                is_constant_[each.result] = (is_cbuffer || is_given) && !changes[each.result];
                is_pointer_[each.result] = true;
            }
        }
        for (const Block& block : blocks) {
            for (const Instruction& each : block.code) {
                is_pointer_[each.result] = each.type && module[each.type].op == Op::TypePointer;
                if (each.op == Op::AccessChain) is_constant_[each.result] = is_constant_[each[0]];
            }
        }
    }

    bool holds_for(const Instruction& each) const {
        if (each.op == Op::Load) return each.operands.size() == 1 && is_constant_[each[0]];
        if (each.op == Op::ExtInst)  // such as Modf, which stores through its pointer
            return std::none_of(each.operands.begin(), each.operands.end(),
                                [&](const Operand& operand) { return operand.is_id && is_pointer_[operand.word]; });
        return each.op == Op::AccessChain || (each.op >= Op::VectorExtractDynamic && each.op <= Op::Transpose) ||
               (each.op >= Op::ConvertFToU && each.op <= Op::BitCount);
    }

private:
    std::vector<bool> is_constant_;  // by pointer: whether what it points at never changes
    std::vector<bool> is_pointer_;
};

struct HashOfValue {
    std::size_t operator()(const Instruction* each) const {
        std::size_t hash = static_cast<std::size_t>(each->op);
        for (const Operand& operand : each->operands) hash = hash * 1000003 + operand.word;
        return hash;
    }
};

struct SameValue {
    bool operator()(const Instruction* first, const Instruction* second) const {
        return first->op == second->op && first->type == second->type && first->operands == second->operands &&
               first->is_precise == second->is_precise && first->is_relaxed == second->is_relaxed;
    }
};

// For each block, the first one after the innermost loop around it that is to be unrolled. No value may newly cross
// that line: after unrolling, SPIRV-Tools would give it what it was in the loop's first turn.
Flow::Indices ends_of_unrolling(const Blocks& blocks) {
    Flow::Indices ends(blocks.size(), blocks.size());
    std::vector<std::pair<Id, Flow::Indices>> open;  // each loop's merge block, and the blocks of its own
    for (std::size_t index = 0; index < blocks.size(); index++) {
        if (!open.empty() && open.back().first == blocks[index].label) {
            for (const std::size_t inside : open.back().second) ends[inside] = index;
            open.pop_back();
        }
        const Instruction* const merge = blocks[index].merge();
        if (merge && asks_to_unroll(*merge)) open.push_back({(*merge)[0], {}});
        if (!open.empty()) open.back().second.push_back(index);
    }
    return ends;
}

class Numbering {
public:
    Numbering(const Module& module, const Purity& purity, const Blocks& blocks, const Flow& flow)
        : module_(module),
          purity_(purity),
          flow_(flow),
          ends_(ends_of_unrolling(blocks)),
          definitions_(module.bound()) {}

    // An earlier value that equals this one, or else 0. Blocks must come by dominance.
    Id find_equal(Instruction& each, std::size_t block) {
        definitions_[each.result] = &each;
        if (!purity_.holds_for(each)) return 0;
        if (each.op == Op::CompositeExtract)
            if (const Id part = look_into_composite(each)) return part;
        auto& [value, place] = known_[&each];
        if (value && flow_.dominates(place, block) && block < ends_[place]) return value;
        value = each.result;
        place = block;
        return 0;
    }

private:
    static constexpr int kMaxSteps = 32;  // or a long run of inserts would be walked for each extract

    // Lets an extract skip the instructions that only put its part there. Returns the part, if that leads right to it.
    Id look_into_composite(Instruction& extract) const {
        std::vector<Operand>& path = extract.operands;  // the composite, and then the indices
        for (int step = 0; path.size() > 1 && step < kMaxSteps; step++) {
            const Instruction* const found = module_.global(extract[0]);
            const Instruction& source = found ? *found : *definitions_.at(extract[0]);
            const bool is_listed = source.op == Op::CompositeConstruct || source.op == Op::ConstantComposite;
            if (is_listed && source.operands.size() == module_.count_parts(source.type)) {
                path[0] = source.operands.at(extract[1]);
                path.erase(path.begin() + 1);
            } else if (source.op == Op::CompositeInsert) {
                const auto [written, read] =
                    std::mismatch(source.operands.begin() + 2, source.operands.end(), path.begin() + 1, path.end());
                const bool is_within = written == source.operands.end();
                if (!is_within && read == path.end()) break;  // it reads more than what was inserted
                if (is_within) path.erase(path.begin() + 1, read);
                path[0] = source.operands[is_within ? 0 : 1];
            } else {
                break;
            }
        }
        return path.size() == 1 ? extract[0] : 0;
    }

    const Module& module_;
    const Purity& purity_;
    const Flow& flow_;
    const Flow::Indices ends_;
    std::vector<const Instruction*> definitions_;
    std::unordered_map<const Instruction*, std::pair<Id, std::size_t>, HashOfValue, SameValue> known_;
};

// The one value that a phi can have, or else 0.
Id only_value(const Instruction& phi) {
    Id only = 0;
    for (std::size_t index = 0; index < phi.operands.size(); index += 2) {
        if (phi[index] == phi.result || phi[index] == only) continue;
        if (only) return 0;
        only = phi[index];
    }
    return only;
}

// A loop's phi shows its values only after its body, and may then make another needless.
void replace_needless_phis(Blocks& blocks, Replacements& equal) {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (Block& block : blocks) {
            for (Instruction& each : block.code) {
                if (each.op != Op::Phi) break;
                equal.apply(each);
                if (const Id only = equal.has(each.result) ? 0 : only_value(each)) {
                    equal.add(each.result, only);
                    has_changed = true;
                }
            }
        }
    }
}

void remove_unused(Blocks& blocks, const Purity& purity, const Replacements& equal, Id bound) {
    std::vector<Instruction*> unused(bound), waiting;
    for (Block& block : blocks) {
        for (Instruction& each : block.code) {
            if (each.op == Op::Phi || each.op == Op::Variable || purity.holds_for(each))
                unused[each.result] = &each;
            else
                waiting.push_back(&each);
        }
    }
    while (!waiting.empty()) {
        Instruction& user = *waiting.back();
        waiting.pop_back();
        equal.apply(user);
        for (const Operand& operand : user.operands)
            if (operand.is_id && unused[operand.word]) waiting.push_back(std::exchange(unused[operand.word], nullptr));
    }
    for (Block& block : blocks) {
        const auto is_unused = [&](const Instruction& each) { return unused[each.result] != nullptr; };
        block.code.erase(std::remove_if(block.code.begin(), block.code.end(), is_unused), block.code.end());
    }
}

}  // namespace

void reuse_values(const Module& module, Blocks& blocks, const Flow& flow) {
    const Purity purity(module, blocks);
    Replacements equal;
    replace_needless_phis(blocks, equal);
    Numbering numbering(module, purity, blocks, flow);
    for (const std::size_t block : flow.by_dominance) {
        for (Instruction& each : blocks[block].code) {
            equal.apply(each);
            if (const Id earlier = numbering.find_equal(each, block)) equal.add(each.result, earlier);
        }
    }
    replace_needless_phis(blocks, equal);
    remove_unused(blocks, purity, equal, module.bound());
}

}  // namespace spirv
