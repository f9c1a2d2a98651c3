// Value numbering, and the removal of values that nothing uses.
#include "passes.h"
#include "purity.h"

#include <algorithm>
#include <unordered_map>

namespace spirv {
namespace {

// Returns the one value that a phi can have, or else 0.
Id only_value(const Instruction& phi) {
    Id only = 0;
    for (std::size_t index = 0; index < phi.operands.size(); index += 2) {
        if (phi[index] == phi.result || phi[index] == only) continue;
        if (only) return 0;
        only = phi[index];
    }
    return only;
}

class Numbering {
public:
    Numbering(const Module& module, const Purity& purity, const Flow& flow)
        : module_(module), purity_(purity), flow_(flow), definitions_(module.bound()) {}

    // Returns an earlier value that equals this one, or else 0. The blocks must come in the order of dominance.
    Id find_equal(Instruction& each, std::size_t block) {
        definitions_[each.result] = &each;
        if (each.op == Op::Phi) {
            if (const Id only = only_value(each)) return only;
        } else if (!purity_.holds_for(each)) {
            return 0;
        }
        if (each.op == Op::CopyObject && !each.is_precise && !each.is_relaxed) return each[0];
        if (each.op == Op::CompositeConstruct)
            if (const Id whole = taken_apart(each)) return whole;
        if (each.op == Op::CompositeExtract)
            if (const Id part = look_into_composite(each)) return part;
        auto& [value, place] = known_[&each];
        if (value && flow_.dominates(place, block)) return value;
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

    // Returns the composite whose parts this one merely puts together again, or else 0.
    Id taken_apart(const Instruction& construct) const {
        Id whole = 0;
        for (Word index = 0; index < construct.operands.size(); index++) {
            const Instruction* const part = definitions_[construct[index]];
            if (!part || part->op != Op::CompositeExtract || part->operands.size() != 2) return 0;
            if (part->is_precise || (*part)[1] != index || (whole && (*part)[0] != whole)) return 0;
            whole = (*part)[0];
        }
        const bool is_same = definitions_[whole] && definitions_[whole]->type == construct.type;
        return whole && is_same && !construct.is_precise ? whole : 0;
    }

    const Module& module_;
    const Purity& purity_;
    const Flow& flow_;
    std::vector<const Instruction*> definitions_;
    std::unordered_map<const Instruction*, std::pair<Id, std::size_t>, HashOfValue, SameValue> known_;
};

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
    Numbering numbering(module, purity, flow);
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
