#include "slots.h"

#include <algorithm>

namespace spirv {
namespace {

constexpr std::size_t kTooMany = 257;  // slots in one variable. Each costs an instruction in every copy

bool is_aggregate(Op op) {
    return op == Op::TypeStruct || op == Op::TypeArray || op == Op::TypeRuntimeArray || op == Op::TypeMatrix;
}

}  // namespace

Slots::Slots(const Module& module, const Blocks& blocks)
    : module_(module), has_place_(module.bound()), stays_(module.bound()) {
    for (const Instruction& each : module.declarations) {
        if (each.result && !each.type) measure(each);
        if (each.op == Op::Variable && each.has(0, StorageClass::Private)) add_variable(each);
    }
    for (const Block& block : blocks) {
        for (const Instruction& each : block.code) {
            if (each.op == Op::Variable) add_variable(each);
            const bool is_plain = (each.op == Op::Load && each.operands.size() == 1) ||
                                  (each.op == Op::Store && each.operands.size() == 2) ||
                                  (each.op == Op::AccessChain && follow(each));
            if ((each.op == Op::Load || each.op == Op::Store) && find(each[0]))
                accessed_.push_back(find(each[0])->variable);
            for (std::size_t index = is_plain ? 1 : 0; index < each.operands.size(); index++)
                if (const Place* const place = each.operands[index].is_id ? find(each[index]) : nullptr)
                    stays_[place->variable] = true;
        }
    }
}

const Place* Slots::find(Id pointer) const {
    if (pointer >= has_place_.size() || !has_place_[pointer]) return nullptr;
    const Place& place = places_.at(pointer);
    return stays_[place.variable] ? nullptr : &place;
}

bool Slots::has_accesses() const {
    return std::any_of(accessed_.begin(), accessed_.end(), [&](Id variable) { return !stays_[variable]; });
}

Word Slots::parts_of(Id type) const { return is_aggregate(module_[type].op) ? module_.count_parts(type) : 0; }

void Slots::measure(const Instruction& type) {
    const Word parts = parts_of(type.result);
    std::size_t size = !is_aggregate(type.op) ? 1 : parts ? 0 : kTooMany;
    for (Word index = 0; index < parts && size < kTooMany; index++)
        size += size_of(module_.part_type(type.result, index));
    sizes_[type.result] = std::min(size, kTooMany);
}

void Slots::add_variable(const Instruction& variable) {
    const Id type = module_[variable.type][1];
    if (size_of(type) == kTooMany) return;
    places_.emplace(variable.result, Place{variable.result, types.size(), type});
    has_place_[variable.result] = true;
    add_slots(type);
}

void Slots::add_slots(Id type) {
    if (!parts_of(type)) types.push_back(type);
    for (Word index = 0; index < parts_of(type); index++) add_slots(module_.part_type(type, index));
}

// Returns whether it leads to a place: all its indices are constants, and within their bounds.
bool Slots::follow(const Instruction& chain) {
    const Place* const base = find(chain[0]);
    if (!base) return false;
    Place place = *base;
    Id type = place.type;
    for (const Word index : place.inside) type = module_.part_type(type, index);
    for (std::size_t at = 1; at < chain.operands.size(); at++) {
        const Instruction* const constant = module_.global(chain[at]);
        if (!constant || constant->op != Op::Constant || constant->operands.size() != 1) return false;
        const Word index = (*constant)[0];
        if (index >= module_.count_parts(type)) return false;
        if (parts_of(type)) {
            for (Word before = 0; before < index; before++) place.slot += size_of(module_.part_type(type, before));
            place.type = module_.part_type(type, index);
        } else {
            place.inside.push_back(index);
        }
        type = module_.part_type(type, index);
    }
    places_.emplace(chain.result, std::move(place));
    has_place_[chain.result] = true;
    return true;
}

}  // namespace spirv
