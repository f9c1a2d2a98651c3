// Static single assignment, by the method of Cytron and others: a slot gets a phi wherever the dominance of one of
// its stores ends, and then each load takes the latest value that dominates it.
#include "passes.h"
#include "slots.h"

namespace spirv {
namespace {

class Promoter {
public:
    Promoter(Module& module, Blocks& blocks, const Flow& flow)
        : module_(module),
          blocks_(blocks),
          flow_(flow),
          slots_(module, blocks),
          phis_(blocks.size()),
          values_(slots_.types.size()) {}

    bool run() {
        if (!slots_.has_accesses()) return false;
        place_phis();
        for (const std::size_t block : flow_.by_dominance) rewrite(block);
        for (block_ = 0; block_ < blocks_.size(); block_++)
            if (!flow_.can_run(block_)) feed_phis();
        for (std::size_t block = 0; block < blocks_.size(); block++) {
            for (Instruction& each : blocks_[block].code)  // an older phi can name a load that comes after it
                if (each.op == Op::Phi) loaded_.apply(each);
            std::vector<Instruction> phis;
            for (Phi& phi : phis_[block]) phis.push_back(std::move(phi.instruction));
            blocks_[block].code.insert(blocks_[block].code.begin(), phis.begin(), phis.end());
        }
        return true;
    }

private:
    struct Phi {
        std::size_t slot;
        Instruction instruction;
    };

    struct Value {
        std::size_t block;
        Id id;  // 0 while nothing is stored
    };

    struct Uses {
        std::size_t declared_in = 0;
        Flow::Indices stored_in = {};
        bool spans_blocks = false;  // else it is only read in a block that has just stored to it
    };

    std::vector<Uses> find_uses() const {
        std::vector<Uses> uses(slots_.types.size());
        for (const std::size_t block : flow_.by_dominance) {
            for (const Instruction& each : blocks_[block].code) {
                const Place* const place = place_of(each);
                if (!place || each.op == Op::AccessChain) continue;
                for (std::size_t at = 0; at < slots_.size_of(place->type); at++) {
                    Uses& slot = uses[place->slot + at];
                    if (each.op == Op::Variable) slot.declared_in = block;
                    if (!slot.stored_in.empty() && slot.stored_in.back() == block) continue;
                    if (each.op == Op::Load || !place->inside.empty()) slot.spans_blocks = true;
                    if (each.op != Op::Load) slot.stored_in.push_back(block);
                }
            }
        }
        return uses;
    }

    void place_phis() {
        const std::vector<Flow::Indices> frontiers = flow_.frontiers();
        std::vector<Uses> uses = find_uses();
        for (std::size_t slot = 0; slot < uses.size(); slot++) {
            Flow::Indices& waiting = uses[slot].stored_in;
            while (uses[slot].spans_blocks && !waiting.empty()) {
                const std::size_t block = waiting.back();
                waiting.pop_back();
                for (const std::size_t join : frontiers[block]) {
                    const bool has_one = !phis_[join].empty() && phis_[join].back().slot == slot;
                    if (has_one || !flow_.dominates(uses[slot].declared_in, join)) continue;  // its call has ended
                    phis_[join].push_back({slot, {Op::Phi, slots_.types[slot], module_.new_id()}});
                    waiting.push_back(join);
                }
            }
        }
    }

    // Returns the place that the instruction loads, stores to, declares or points at.
    const Place* place_of(const Instruction& each) const {
        return slots_.find(each.op == Op::Load || each.op == Op::Store ? each[0] : each.result);
    }

    void rewrite(std::size_t block) {
        block_ = block;
        std::vector<Instruction> code = std::exchange(blocks_[block].code, {});
        if (block == 0) initialize_statics();
        for (const Phi& phi : phis_[block]) set(phi.slot, phi.instruction.result);
        for (Instruction& each : code) {
            loaded_.apply(each);
            const Place* const place = place_of(each);
            if (!place) {
                blocks_[block].code.push_back(std::move(each));
            } else if (each.op == Op::Load) {
                loaded_.add(each.result, load(*place, each.type));
            } else if (each.op == Op::Store) {
                store(*place, each[1]);
            } else if (each.op == Op::Variable) {  // it keeps nothing from an earlier call
                for (std::size_t at = 0; at < slots_.size_of(place->type); at++) set(place->slot + at, 0);
                if (each.operands.size() > 1) store(*place, each[1]);
            }
        }
        feed_phis();
    }

    void initialize_statics() {
        for (const Instruction& each : module_.declarations)
            if (each.op == Op::Variable && each.operands.size() > 1 && slots_.find(each.result))
                store(*slots_.find(each.result), each[1]);
    }

    void feed_phis() {
        for (const std::size_t next : flow_.successors[block_]) {
            for (Phi& phi : phis_[next]) {
                const Id value = flow_.can_run(block_) ? get(phi.slot) : undefined(phi.slot);
                phi.instruction.operands.push_back(id(value));
                phi.instruction.operands.push_back(id(blocks_[block_].label));
            }
        }
    }

    Id load(const Place& place, Id type) {
        const Id whole = gather(place.slot, place.type);
        return place.inside.empty() ? whole : emit(Op::CompositeExtract, type, {id(whole)}, place.inside);
    }

    void store(const Place& place, Id value) {
        if (!place.inside.empty())
            value = emit(Op::CompositeInsert, place.type, {id(value), id(get(place.slot))}, place.inside);
        scatter(place.slot, place.type, value, {});
    }

    Id gather(std::size_t slot, Id type) {
        if (!slots_.parts_of(type)) return get(slot);
        std::vector<Operand> parts;
        for (Word index = 0; index < slots_.parts_of(type); index++) {
            parts.push_back(id(gather(slot, module_.part_type(type, index))));
            slot += slots_.size_of(module_.part_type(type, index));
        }
        return emit(Op::CompositeConstruct, type, std::move(parts), {});
    }

    void scatter(std::size_t slot, Id type, Id whole, std::vector<Word> path) {
        if (!slots_.parts_of(type))
            set(slot, path.empty() ? whole : emit(Op::CompositeExtract, type, {id(whole)}, path));
        path.push_back(0);
        for (; path.back() < slots_.parts_of(type); path.back()++) {
            scatter(slot, module_.part_type(type, path.back()), whole, path);
            slot += slots_.size_of(module_.part_type(type, path.back()));
        }
    }

    // The blocks come by dominance. So a value that does not dominate this one will dominate no later one.
    Id get(std::size_t slot) {
        std::vector<Value>& values = values_[slot];
        while (!values.empty() && !flow_.dominates(values.back().block, block_)) values.pop_back();
        return values.empty() || !values.back().id ? undefined(slot) : values.back().id;
    }

    void set(std::size_t slot, Id value) { values_[slot].push_back({block_, value}); }
    Id undefined(std::size_t slot) { return module_.intern(Op::Undef, slots_.types[slot]); }

    Id emit(Op op, Id type, std::vector<Operand> operands, const std::vector<Word>& indices) {
        for (const Word index : indices) operands.push_back(literal(index));
        blocks_[block_].code.push_back({op, type, module_.new_id(), std::move(operands)});
        return blocks_[block_].code.back().result;
    }

    Module& module_;
    Blocks& blocks_;
    const Flow& flow_;
    const Slots slots_;
    std::vector<std::vector<Phi>> phis_;      // by block
    std::vector<std::vector<Value>> values_;  // by slot
    Replacements loaded_;
    std::size_t block_ = 0;
};

}  // namespace

bool promote_variables(Module& module, Blocks& blocks, const Flow& flow) {
    return Promoter(module, blocks, flow).run();
}

}  // namespace spirv
