// Everything is dead until an effect is found to need it. An instruction needs its operands and the constructs around
// it. A construct needs its condition, and each branch that leaves it early. A variable needs the stores to it.
#include "passes.h"
#include "purity.h"

#include <algorithm>
#include <unordered_map>

namespace spirv {
namespace {

using Components = Word;  // a bit for each one of a vector. Any other value is needed whole, or not at all
constexpr Components kAll = ~Components{0};

Components bit(Word index) { return index < 32 ? Components{1} << index : kAll; }

// A division of integers is left out, because an undefined divisor in any component could make it trap.
bool works_by_component(const Module& module, const Instruction& each) {
    if (const std::optional<GlslFunction> function = module.glsl_function(each))
        return *function <= GlslFunction::InverseSqrt || *function >= GlslFunction::NMin ||
               (*function >= GlslFunction::FMin && *function <= GlslFunction::Fma);
    return each.op == Op::Phi || each.op == Op::CopyObject || each.op == Op::FDiv || each.op == Op::VectorTimesScalar ||
           each.is_among(Op::ConvertFToU, Op::QuantizeToF16) || each.is_among(Op::SNegate, Op::FMul) ||
           each.is_among(Op::IsNan, Op::Not);
}

class Sweeper {
public:
    Sweeper(Module& module, Blocks& blocks, const Flow& flow)
        : module_(module),
          blocks_(blocks),
          flow_(flow),
          values_(module.bound()),
          exits_(blocks.size() + 1),
          is_kept_(blocks.size() + 1) {}

    bool run() {
        for (const Instruction& each : module_.declarations) {
            values_[each.result].type = each.type;
            const bool is_internal = each.has(0, StorageClass::Private) || each.has(0, StorageClass::Workgroup);
            if (each.op == Op::Variable && is_internal) values_[each.result].variable = each.result;
        }
        for (const std::size_t block : flow_.by_dominance) note_code(block);
        for (const std::size_t block : flow_.by_dominance) note_exits(block);
        constructs_.push_back(blocks_.size());
        while (!waiting_.empty() || !constructs_.empty()) {
            if (waiting_.empty())
                keep_construct(take_last(constructs_));
            else
                keep_instruction(take_last(waiting_));
        }
        for (const std::size_t block : flow_.by_dominance) skip_dead_inserts(block);
        bool has_removed = false;
        for (const std::size_t block : flow_.by_dominance) has_removed |= sweep(block);
        return has_removed;
    }

private:
    struct Site {
        const Instruction* instruction = nullptr;
        std::size_t block = 0;
    };

    struct Value {
        Site site = {};  // a global has none
        Id type = 0;
        Id variable = 0;  // the variable that it points into, if no code but this function's can read that
        Components needed = 0;
    };

    template <class Item>
    static Item take_last(std::vector<Item>& items) {
        const Item last = items.back();
        items.pop_back();
        return last;
    }

    static bool only_steers(const Instruction& each) {
        return each.is_among(Op::LoopMerge, Op::Switch) || each.op == Op::Unreachable;
    }

    void note_code(std::size_t block) {
        for (const Instruction& each : blocks_[block].code) {
            const Site site{&each, block};
            if (each.result) {
                const Id variable = each.op == Op::AccessChain ? values_[each[0]].variable : 0;
                values_[each.result] = {site, each.type, each.op == Op::Variable ? each.result : variable};
            }
            if (each.op == Op::Store && values_[each[0]].variable)
                stores_[values_[each[0]].variable].push_back(site);
            else if (only_steers(each) || has_no_effect(module_, each))
                continue;
            else if (each.result)
                need(each.result, kAll);
            else
                waiting_.push_back(site);
        }
    }

    void note_exits(std::size_t block) {
        const Instruction* const merge = blocks_[block].merge();
        // A loop's test must stay with its loop. So must a construct that never ends, with the one around it.
        if (merge ? !flow_.can_run(flow_.index_of((*merge)[0])) : flow_.successors[block].size() > 1)
            exits_[flow_.headers[block]].push_back(block);
        for (std::size_t at = 0; merge && at < (merge->op == Op::LoopMerge ? 2u : 1u); at++)
            for (const std::size_t from : flow_.predecessors[flow_.index_of((*merge)[at])])
                exits_[block].push_back(from);
    }

    void need(Id result, Components components) {
        Value& value = values_[result];
        if (!(components & ~value.needed)) return;
        value.needed |= components;
        if (value.site.instruction) waiting_.push_back(value.site);
        if (value.variable == result)
            for (const Site& store : stores_[result]) waiting_.push_back(store);
    }

    void need_construct(std::size_t header) {
        if (!is_kept_[header]) constructs_.push_back(header);
    }

    void need_branch(std::size_t block) {
        const Instruction& last = blocks_[block].code.back();
        if (last.op == Op::BranchConditional || last.op == Op::Switch) need(last[0], kAll);
        need_construct(blocks_[block].merge() ? block : flow_.headers[block]);
    }

    void keep_construct(std::size_t header) {
        if (is_kept_[header]) return;
        is_kept_[header] = true;
        for (const std::size_t block : exits_[header]) need_branch(block);
        if (header == blocks_.size()) return;  // it is the whole function
        need_branch(header);
        need_construct(flow_.headers[header]);
    }

    void keep_instruction(const Site& site) {
        const Instruction& each = *site.instruction;
        need_construct(blocks_[site.block].starts_loop() ? site.block : flow_.headers[site.block]);
        if (each.op == Op::Phi)
            for (const std::size_t from : flow_.predecessors[site.block]) need_branch(from);
        if (each.op == Op::CompositeExtract && size_of(each[0]) > 1) return need(each[0], bit(each[1]));
        const bool is_vector = each.result && size_of(each.result) > 1;
        if (is_vector && each.is_among(Op::VectorShuffle, Op::CompositeInsert) && each.op != Op::CompositeExtract)
            return need_moved(each, values_[each.result].needed);
        const Components needed = is_vector && works_by_component(module_, each) ? values_[each.result].needed : kAll;
        for (const Operand& operand : each.operands)
            if (operand.is_id) need(operand.word, needed != kAll && size_of(operand.word) > 1 ? needed : kAll);
    }

    void need_moved(const Instruction& each, Components needed) {
        if (each.op == Op::CompositeInsert) {
            if (needed & bit(each[2])) need(each[0], kAll);
            need(each[1], needed & ~bit(each[2]) & (bit(size_of(each.result)) - 1));
        } else if (each.op == Op::VectorShuffle) {
            const Word first = size_of(each[0]);
            for (Word at = 0; at < size_of(each.result); at++) {
                const Word chosen = each[2 + at];
                if (needed & bit(at)) need(each[chosen < first ? 0 : 1], bit(chosen < first ? chosen : chosen - first));
            }
        } else {
            for (const Operand& part : each.operands) {
                const Word size = size_of(part.word);
                need(part.word, needed & (bit(size) - 1));
                needed >>= size;
            }
        }
    }

    Word size_of(Id value) const { return values_[value].type ? module_.count_components(values_[value].type) : 1; }

    void skip_dead_inserts(std::size_t block) {
        for (Instruction& each : blocks_[block].code) {
            if (each.op != Op::CompositeInsert || size_of(each.result) == 1) continue;
            skipped_.apply(each);
            const Components needed = values_[each.result].needed;
            if (needed && !(needed & bit(each[2]))) skipped_.add(each.result, each[1]);
        }
    }

    bool is_dead(const Instruction& each) const {
        if (each.result) return !values_[each.result].needed || skipped_.has(each.result);
        const Id variable = each.op == Op::Store ? values_[each[0]].variable : 0;
        return variable && !values_[variable].needed;
    }

    // Returns whether the block was the header of a dead construct.
    bool sweep(std::size_t index) {
        Block& block = blocks_[index];
        std::vector<Instruction>& code = block.code;
        code.erase(std::remove_if(code.begin(), code.end(), [&](const Instruction& each) { return is_dead(each); }),
                   code.end());
        for (Instruction& each : code) {
            skipped_.apply(each);
            if (each.is_among(Op::VectorShuffle, Op::CompositeInsert)) drop_dead_parts(each);
        }
        if (!block.merge() || is_kept_[index]) return false;
        code[code.size() - 2] = {Op::Branch, 0, 0, {block.merge()->operands[0]}};
        code.pop_back();
        return true;
    }

    void drop_dead_parts(Instruction& each) {
        for (Operand& operand : each.operands)
            if (operand.is_id && values_[operand.word].site.instruction && !values_[operand.word].needed)
                operand.word = module_.intern(Op::Undef, values_[operand.word].type);
    }

    Module& module_;
    Blocks& blocks_;
    const Flow& flow_;
    std::vector<Value> values_;                         // by id
    std::unordered_map<Id, std::vector<Site>> stores_;  // by variable
    // These two go by header, and have one more place for the whole function.
    std::vector<Flow::Indices> exits_;  // the blocks whose branches a construct needs
    std::vector<bool> is_kept_;
    Replacements skipped_;  // the inserts of components that nothing reads
    std::vector<Site> waiting_;
    Flow::Indices constructs_;  // that are waiting
};

}  // namespace

bool remove_dead_code(Module& module, Blocks& blocks, const Flow& flow) { return Sweeper(module, blocks, flow).run(); }

}  // namespace spirv
