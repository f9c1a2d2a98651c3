#include "flow.h"

#include <algorithm>
#include <unordered_map>

namespace spirv {
namespace {

constexpr Word kNoBlock = ~Word{0};

std::vector<Word> index_by_label(const Blocks& blocks) {
    Id highest = 0;
    for (const Block& block : blocks) highest = std::max(highest, block.label);
    std::vector<Word> indices(std::size_t{highest} + 1, kNoBlock);
    for (std::size_t index = 0; index < blocks.size(); index++) indices[blocks[index].label] = static_cast<Word>(index);
    return indices;
}

// Depth first from the entry. A block comes after all those that were first found through it.
template <class Following>
Flow::Indices postorder(const Blocks& blocks, Following following) {
    const auto indices = index_by_label(blocks);
    Flow::Indices order;
    std::vector<bool> seen(blocks.size());
    std::vector<std::pair<std::size_t, std::vector<Id>>> path = {{0, following(blocks[0])}};
    while (!path.empty()) {
        auto& [block, waiting] = path.back();
        if (waiting.empty()) {
            order.push_back(block);
            path.pop_back();
            continue;
        }
        const std::size_t next = indices.at(waiting.back());
        waiting.pop_back();
        if (!seen.at(next)) {
            seen[next] = true;
            path.emplace_back(next, following(blocks[next]));
        }
    }
    return order;
}

void empty_what_cannot_run(Blocks& blocks) {
    std::vector<bool> runs(blocks.size());
    std::unordered_map<Id, Id> headers;  // by continue target
    for (const std::size_t index : postorder(blocks, [](const Block& block) { return block.successors(); })) {
        runs[index] = true;
        const Instruction* const merge = blocks[index].merge();
        if (merge && merge->op == Op::LoopMerge) headers[(*merge)[1]] = blocks[index].label;
    }
    for (std::size_t index = 0; index < blocks.size(); index++) {
        if (runs[index]) continue;
        if (const auto header = headers.find(blocks[index].label); header != headers.end())
            blocks[index].code = {{Op::Branch, 0, 0, {id(header->second)}}};
        else
            blocks[index].code = {{Op::Unreachable}};
    }
}

Flow::Indices find_headers(const Blocks& blocks) {
    Flow::Indices headers, open;
    for (const Block& block : blocks) {
        if (!open.empty() && (*blocks[open.back()].merge())[0] == block.label) open.pop_back();
        headers.push_back(open.empty() ? blocks.size() : open.back());
        if (block.merge()) open.push_back(headers.size() - 1);
    }
    return headers;
}

}  // namespace

const Instruction* Block::merge() const {
    const Instruction* const found = code.size() > 1 ? &code[code.size() - 2] : nullptr;
    return found && (found->op == Op::LoopMerge || found->op == Op::SelectionMerge) ? found : nullptr;
}

std::vector<Id> Block::successors() const {
    const Instruction& last = code.at(code.size() - 1);
    std::vector<Id> labels;
    if (last.op == Op::Branch) labels.push_back(last[0]);
    if (last.op == Op::BranchConditional || last.op == Op::Switch)
        for (std::size_t index = 1; index < last.operands.size(); index++)
            if (last.operands[index].is_id) labels.push_back(last[index]);
    return labels;
}

Blocks take_blocks(Module& module) {
    std::vector<Instruction>& body = module.body;
    if (body.size() < 3 || body[1].op != Op::Label) throw Unsupported("it has no code");
    Blocks blocks;
    for (auto each = body.begin() + 1; each != body.end() - 1; ++each) {
        if (each->op == Op::Function) throw Unsupported("it has several functions");
        if (each->op == Op::Label)
            blocks.push_back({each->result});
        else
            blocks.back().code.push_back(std::move(*each));
    }
    body.erase(body.begin() + 1, body.end());
    return blocks;
}

void put_blocks(Module& module, Blocks blocks) {
    std::vector<Instruction>& body = module.body;
    body.push_back({Op::Label, 0, blocks[0].label});
    for (const Block& block : blocks)  // variables must come first
        for (const Instruction& each : block.code)
            if (each.op == Op::Variable) body.push_back(each);
    for (Block& block : blocks) {
        if (&block != &blocks[0]) body.push_back({Op::Label, 0, block.label});
        for (Instruction& each : block.code)
            if (each.op != Op::Variable) body.push_back(std::move(each));
    }
    body.push_back({Op::FunctionEnd});
}

void put_in_order(Blocks& blocks) {
    empty_what_cannot_run(blocks);
    // What is searched first comes last: the merge block, and in front of it the continue target.
    const Flow::Indices backwards = postorder(blocks, [](const Block& block) {
        std::vector<Id> labels = block.successors();
        if (const Instruction* const merge = block.merge()) {
            if (merge->op == Op::LoopMerge) labels.push_back((*merge)[1]);
            labels.push_back((*merge)[0]);
        }
        return labels;
    });
    Blocks ordered;
    for (auto index = backwards.rbegin(); index != backwards.rend(); ++index)
        ordered.push_back(std::move(blocks[*index]));
    blocks = std::move(ordered);
}

Flow::Flow(const Blocks& blocks)
    : predecessors(blocks.size()),
      successors(blocks.size()),
      headers(find_headers(blocks)),
      indices_(index_by_label(blocks)),
      dominators_(blocks.size()),
      positions_(blocks.size()),
      sizes_(blocks.size()) {
    sizes_[0] = 1;
    // One pass is enough: only a loop's last edge leads backwards, and its header dominates where that starts.
    for (std::size_t block = 0; block < blocks.size(); block++) {
        for (const Id label : blocks[block].successors()) {
            const std::size_t next = index_of(label);
            if (!predecessors.at(next).empty() && predecessors[next].back() == block) continue;
            predecessors[next].push_back(block);
            successors[block].push_back(next);
            if (next <= block || !can_run(block)) continue;
            dominators_[next] = can_run(next) ? common_dominator(dominators_[next], block) : block;
            sizes_[next] = 1;
        }
    }
    for (std::size_t block = blocks.size() - 1; block > 0; block--) sizes_[dominators_[block]] += sizes_[block];

    by_dominance.resize(sizes_[0]);
    Indices taken(blocks.size(), 1);
    for (std::size_t block = 1; block < blocks.size(); block++) {
        if (!can_run(block)) continue;
        const std::size_t parent = dominators_[block];
        positions_[block] = positions_[parent] + std::exchange(taken[parent], taken[parent] + sizes_[block]);
        by_dominance[positions_[block]] = block;
    }
}

std::vector<Flow::Indices> Flow::frontiers() const {
    std::vector<Indices> found(predecessors.size());
    for (const std::size_t join : by_dominance)
        for (std::size_t block : predecessors[join])
            for (; can_run(block) && block != dominators_[join]; block = dominators_[block]) {
                if (!found[block].empty() && found[block].back() == join) break;
                found[block].push_back(join);
            }
    return found;
}

std::size_t Flow::common_dominator(std::size_t first, std::size_t second) const {
    while (first != second) {
        std::size_t& later = first > second ? first : second;
        later = dominators_[later];
    }
    return first;
}

}  // namespace spirv
