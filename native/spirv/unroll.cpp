// Unrolls a loop by copying its blocks for each turn. The last turn keeps the ids of the original, so the code after
// the loop goes on to use the right values.
#include "fold.h"
#include "passes.h"

#include <algorithm>
#include <iterator>

namespace spirv {
namespace {

// A loop stays if it has more turns than the front end allows, or if its copies would have more instructions than this.
constexpr std::size_t kMaxTurns = 1 << 15, kMaxInstructions = 1 << 21;

// It names blocks by their indices. Its own are those from `header` up to `merge`.
struct Loop {
    std::size_t header, merge;
    std::size_t test;  // the only block that leaves it
    Id latch;          // the label of the block that branches back
};

std::optional<Loop> find_loop(const Blocks& blocks, const Flow& flow, std::size_t header) {
    if (!blocks[header].starts_loop()) return std::nullopt;
    const Instruction& instruction = *blocks[header].merge();
    const std::size_t merge = flow.index_of(instruction[0]);
    const Flow::Indices& exits = flow.predecessors[merge];
    const Flow::Indices& continues = flow.predecessors[flow.index_of(instruction[1])];
    if (!instruction.has_flag(2, LoopControl::Unroll) || flow.predecessors[header].size() != 2) return std::nullopt;
    if (exits.size() != 1 || continues.size() != 1) return std::nullopt;
    const auto is_in_every_turn = [&](std::size_t block) {
        return block == header || (flow.headers[block] == header && !blocks[block].merge());
    };
    if (!is_in_every_turn(exits[0]) || !is_in_every_turn(continues[0])) return std::nullopt;
    if (flow.successors[exits[0]].size() != 2) return std::nullopt;
    for (std::size_t block = header; block < merge; block++) {
        const bool is_test = flow.successors[block].size() > 1 && (block == header || !blocks[block].merge());
        if (is_test != (block == exits[0]) || (block != header && blocks[block].starts_loop())) return std::nullopt;
    }
    return Loop{header, merge, exits[0], blocks[flow.predecessors[header][1]].label};
}

Id incoming(const Instruction& phi, const Loop& loop, bool is_first_turn) {
    return phi[(phi[1] == loop.latch) == is_first_turn ? 2 : 0];
}

// The front end's limit on `[unroll]` sees only loops that add to a counter and compare it with a bound.
bool only_counts(const Instruction* step) {
    return step->op == Op::IAdd || step->op == Op::ISub || step->op == Op::Bitcast || step->op == Op::CopyObject ||
           step->is_among(Op::UGreaterThan, Op::SLessThanEqual);
}

class Unroller {
public:
    Unroller(Module& module, Blocks& blocks)
        : module_(module),
          blocks_(blocks),
          constants_(find_constants(module)),
          definitions_(module.bound()),
          copies_(module.bound()) {}

    // Returns how often the loop branches back, if running its test on constants tells.
    std::optional<std::size_t> count_repeats(const Loop& loop) {
        const Instruction& test = blocks_[loop.test].code.back();
        const Op leaving = test[1] == blocks_[loop.merge].label ? Op::ConstantTrue : Op::ConstantFalse;
        std::size_t size = 0;
        for (std::size_t block = loop.header; block < loop.merge; block++) size += blocks_[block].code.size();
        const auto [phis, steps] = find_inputs(loop, test[0]);
        if (phis.size() != 1 || !std::all_of(steps.begin(), steps.end(), only_counts)) return std::nullopt;
        const Instruction& counter = *phis[0];
        std::optional<std::size_t> repeats;
        for (std::size_t turn = 0; !repeats && turn <= std::min(kMaxTurns, kMaxInstructions / size); turn++) {
            constants_[counter.result] = constants_[incoming(counter, loop, turn == 0)];
            for (const Instruction* const step : steps) constants_[step->result] = fold(module_, *step, constants_);
            if (!constants_[test[0]]) break;
            if (module_[constants_[test[0]]].op == leaving) repeats = turn;
        }
        constants_[counter.result] = 0;
        for (const Instruction* const step : steps) constants_[step->result] = 0;
        return repeats;
    }

    // Adds the blocks of all turns to `unrolled`. The header's label goes to the first turn.
    void unroll(const Loop& loop, std::size_t repeats, Blocks& unrolled) {
        const Id header = blocks_[loop.header].label;
        Id start = header;
        for (std::size_t turn = 0; turn <= repeats; turn++) {
            std::vector<Id> values;
            for (auto phi = blocks_[loop.header].code.begin(); phi->op == Op::Phi; ++phi)
                values.push_back(turn ? copy_of(incoming(*phi, loop, false)) : incoming(*phi, loop, true));
            name_copies(loop, turn == repeats);
            copies_[header] = start;
            start = module_.new_id();
            copy_turn(loop, values, turn == repeats ? 0 : start, unrolled);
        }
        for (auto phi = blocks_[loop.merge].code.begin(); phi->op == Op::Phi; ++phi)
            phi->operands[1].word = copy_of((*phi)[1]);
        copies_[header] = 0;
    }

private:
    using Instructions = std::vector<const Instruction*>;

    // Returns the header's phis and the loop's other instructions that a value depends on, each in their order.
    std::pair<Instructions, Instructions> find_inputs(const Loop& loop, Id value) {
        for (std::size_t block = loop.header; block < loop.merge; block++)
            for (const Instruction& each : blocks_[block].code) definitions_[each.result] = &each;
        for (std::vector<Id> waiting = {value}; !waiting.empty();) {
            const Instruction* const each = std::exchange(definitions_[waiting.back()], nullptr);
            waiting.pop_back();
            for (std::size_t at = 0; each && at < each->operands.size(); at++)
                if (each->operands[at].is_id) waiting.push_back((*each)[at]);
        }
        Instructions phis, steps;
        for (std::size_t block = loop.header; block < loop.merge; block++)
            for (const Instruction& each : blocks_[block].code)
                if (each.result && !std::exchange(definitions_[each.result], nullptr))
                    (each.op == Op::Phi && block == loop.header ? phis : steps).push_back(&each);
        return {phis, steps};
    }

    Id copy_of(Id original) const {
        return original < copies_.size() && copies_[original] ? copies_[original] : original;
    }

    void name_copies(const Loop& loop, bool is_last) {
        for (std::size_t block = loop.header; block < loop.merge; block++) {
            copies_[blocks_[block].label] = is_last ? 0 : module_.new_id();
            for (const Instruction& each : blocks_[block].code)
                if (each.result) copies_[each.result] = is_last ? 0 : module_.new_id();
        }
    }

    // `values` are those of the header's phis. `next` is the label of the next turn, or 0 in the last one.
    void copy_turn(const Loop& loop, const std::vector<Id>& values, Id next, Blocks& unrolled) const {
        for (std::size_t index = loop.header; index < loop.merge; index++) {
            const Block& original = blocks_[index];
            unrolled.push_back({copy_of(original.label), original.code});
            std::vector<Instruction>& code = unrolled.back().code;
            if (index == loop.test) {
                const Id merge = blocks_[loop.merge].label, inside = code.back()[code.back()[1] == merge ? 2 : 1];
                code.back() = {Op::Branch, 0, 0, {id(next ? inside : merge)}};
            }
            for (Instruction& each : code) {
                each.result = copy_of(each.result);
                for (Operand& operand : each.operands)
                    if (operand.is_id) operand.word = copy_of(operand.word);
            }
            if (original.label == loop.latch && next) code.back().operands = {id(next)};
            if (index != loop.header) continue;
            code.erase(code.end() - 2);
            for (std::size_t at = 0; at < values.size(); at++) {
                code[at].op = Op::CopyObject;
                code[at].operands = {id(values[at])};
            }
        }
    }

    Module& module_;
    Blocks& blocks_;
    Constants constants_;
    Instructions definitions_;  // by id, while `find_inputs` runs
    std::vector<Id> copies_;    // by each id of the loop: what stands for it in the current turn, or 0 for itself
};

}  // namespace

bool unroll_loops(Module& module, Blocks& blocks, const Flow& flow) {
    std::vector<Loop> loops;
    for (std::size_t block = 0; block < blocks.size(); block++)
        if (const std::optional<Loop> loop = find_loop(blocks, flow, block)) loops.push_back(*loop);
    if (loops.empty()) return false;

    Unroller unroller(module, blocks);
    Blocks unrolled;
    auto rest = blocks.begin();
    for (const Loop& loop : loops) {
        const std::optional<std::size_t> repeats = unroller.count_repeats(loop);
        if (!repeats) continue;
        std::move(rest, blocks.begin() + loop.header, std::back_inserter(unrolled));
        unroller.unroll(loop, *repeats, unrolled);
        rest = blocks.begin() + loop.merge;
    }
    if (unrolled.empty()) return false;
    std::move(rest, blocks.end(), std::back_inserter(unrolled));
    blocks = std::move(unrolled);
    return true;
}

}  // namespace spirv
