// Swizzles and assignments to components leave long runs of instructions that only move components around. This pass
// knows where each component came from, and lets each move take it from there. The moves in between are then dead.
#include "passes.h"

#include <algorithm>
#include <array>

namespace spirv {
namespace {

constexpr Word kMaxComponents = 4;
// SPIRV-Tools walks the whole run of inserts behind each insert, so a long run would take a quadratic time.
constexpr Word kMaxInserts = 8;

// Where a component can be had: as a scalar, in a vector, or both.
struct Source {
    Id scalar = 0, vector = 0;
    Word index = 0;
};

struct Origin {
    std::array<Source, kMaxComponents> sources = {};
    Word size = 0;
    Word inserts = 0;  // in the run that ends here
};

class Shortener {
public:
    explicit Shortener(Module& module) : module_(module), types_(module.bound()), numbers_(module.bound()) {
        for (const Instruction& each : module.declarations) types_[each.result] = each.type;
    }

    // Blocks must come by dominance.
    void rewrite(Block& block) {
        for (std::size_t at = 0; at < block.code.size(); at++) {
            Instruction& each = block.code[at];
            types_[each.result] = each.type;
            if (each.op == Op::CompositeExtract) {
                shorten_extract(each);
            } else if (const std::optional<Origin> origin = trace(each)) {
                remember(each.result, *origin);
                shorten(each, origins_.back(), at);
            }
        }
        if (!extracts_.empty()) add_extracts(block);
    }

private:
    Word size_of(Id value) const { return module_.count_components(types_[value]); }

    Source source_of(Id value, Word index) const {
        if (numbers_[value]) return origins_[numbers_[value]].sources.at(index);
        if (size_of(value) == 1) return {value};
        const Instruction* const global = module_.global(value);
        return {global && global->op == Op::ConstantComposite ? (*global)[index] : 0, value, index};
    }

    void remember(Id value, const Origin& origin) {
        numbers_[value] = static_cast<Word>(origins_.size());
        origins_.push_back(origin);
    }

    void shorten_extract(Instruction& each) {
        if (size_of(each[0]) == 1) return;
        Source source = source_of(each[0], each[1]);
        if (source.scalar) {
            each.op = Op::CopyObject;
            each.operands = {id(source.scalar)};
        } else {
            each.operands = {id(source.vector), literal(source.index)};
            source.scalar = each.result;
        }
        remember(each.result, {{source}, 1});
    }

    std::optional<Origin> trace(const Instruction& each) const {
        if (!each.is_among(Op::VectorShuffle, Op::CopyObject)) return std::nullopt;
        Origin origin;
        origin.size = module_.count_components(each.type);
        if (origin.size > kMaxComponents || (origin.size == 1 && each.op != Op::CopyObject)) return std::nullopt;
        if (each.op == Op::VectorShuffle) {
            const Word first = size_of(each[0]);
            for (Word at = 0; at < origin.size; at++) {
                const Word chosen = each[2 + at];
                if (chosen >= first + size_of(each[1])) return std::nullopt;  // it is undefined
                origin.sources[at] = chosen < first ? source_of(each[0], chosen) : source_of(each[1], chosen - first);
            }
        } else if (each.op == Op::CompositeInsert) {
            for (Word at = 0; at < origin.size; at++)
                origin.sources[at] = at == each[2] ? source_of(each[0], 0) : source_of(each[1], at);
            origin.inserts = origins_[numbers_[each[1]]].inserts + 1;
        } else {
            Word at = 0;
            for (const Operand& part : each.operands)
                for (Word index = 0; index < size_of(part.word); index++)
                    origin.sources.at(at++) = source_of(part.word, index);
            if (each.op == Op::CopyObject) origin.inserts = origins_[numbers_[each[0]]].inserts;
        }
        return origin;
    }

    void shorten(Instruction& each, Origin& origin, std::size_t position) {
        if (each.op == Op::CopyObject) return;
        if (make_shuffle(each, origin) || make_construct(each, origin, position)) origin.inserts = 0;
    }

    // Makes the move a shuffle and returns true, if its components come from two vectors at most.
    bool make_shuffle(Instruction& each, const Origin& origin) const {
        const Id first = origin.sources[0].vector;
        Id second = first;
        bool is_copy = first && types_[first] == each.type, is_constant = true;
        for (Word at = 0; at < origin.size; at++) {
            const Source& source = origin.sources[at];
            if (second == first) second = source.vector;
            if (!source.vector || (source.vector != first && source.vector != second)) return false;
            is_copy &= source.vector == first && source.index == at;
            is_constant &= module_.global(source.scalar) != nullptr;
        }
        if (is_constant) return false;
        each.op = is_copy ? Op::CopyObject : Op::VectorShuffle;
        each.operands = {id(first)};
        if (is_copy) return true;
        each.operands.push_back(id(second));
        for (Word at = 0; at < origin.size; at++) {
            const Source& source = origin.sources[at];
            each.operands.push_back(literal(source.vector == first ? source.index : size_of(first) + source.index));
        }
        return true;
    }

    // Makes the move a construct and returns true, if all its components are there as scalars. To end a long run of
    // inserts, it extracts those that are not.
    bool make_construct(Instruction& each, const Origin& origin, std::size_t position) {
        const auto first = origin.sources.begin(), end = first + origin.size;
        const bool has_all = std::all_of(first, end, [](const Source& source) { return source.scalar != 0; });
        if (!has_all && origin.inserts <= kMaxInserts) return false;
        each.op = Op::CompositeConstruct;
        each.operands.clear();
        for (auto source = first; source != end; ++source) {
            each.operands.push_back(id(source->scalar ? source->scalar : module_.new_id()));
            if (source->scalar) continue;
            const Id type = module_[each.type][0], part = each.operands.back().word;
            const Instruction extract{Op::CompositeExtract, type, part, {id(source->vector), literal(source->index)}};
            extracts_.emplace_back(position, extract);
        }
        return true;
    }

    void add_extracts(Block& block) {
        std::vector<Instruction> code = std::exchange(block.code, {});
        auto extract = extracts_.begin();
        for (std::size_t at = 0; at < code.size(); at++) {
            for (; extract != extracts_.end() && extract->first == at; ++extract) block.code.push_back(extract->second);
            block.code.push_back(std::move(code[at]));
        }
        extracts_.clear();
    }

    Module& module_;
    std::vector<Id> types_;                                      // by value
    std::vector<Word> numbers_;                                  // by value: its place in `origins_`, or 0
    std::vector<Origin> origins_ = std::vector<Origin>(1);       // of the values that moves give
    std::vector<std::pair<std::size_t, Instruction>> extracts_;  // each with the position that it goes in front of
};

}  // namespace

void shorten_moves(Module& module, Blocks& blocks, const Flow& flow) {
    Shortener shortener(module);
    for (const std::size_t block : flow.by_dominance) shortener.rewrite(blocks[block]);
}

}  // namespace spirv
