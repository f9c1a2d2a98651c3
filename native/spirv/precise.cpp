// In Direct3D, `precise` covers all that feeds a value. In SPIR-V, each instruction needs its own NoContraction.
#include "passes.h"

#include <algorithm>
#include <unordered_map>

namespace spirv {
namespace {

class Spreader {
public:
    explicit Spreader(Module& module) : module_(module), definitions_(module.bound()), is_reached_(module.bound()) {
        for (const Instruction& each : module.body) {
            definitions_[each.result] = &each;
            if (each.op == Op::Store) stored_[variable_of(each[0])].push_back(each[1]);
            if (each.op == Op::BranchConditional || each.op == Op::Switch) conditions_.push_back(each[0]);
            if (each.is_precise) waiting_.push_back(each.result);
        }
    }

    void run(bool everywhere) {
        while (!waiting_.empty()) {
            const Id value = waiting_.back();
            waiting_.pop_back();
            if (is_reached_[value] || !definitions_[value]) continue;
            is_reached_[value] = true;
            add_sources(*definitions_[value]);
        }
        make_positions_invariant(everywhere);
        for (Instruction& each : module_.body)
            each.is_precise = (everywhere || is_reached_[each.result]) && is_float_arithmetic(each);
    }

private:
    void add_sources(const Instruction& each) {
        for (const Operand& operand : each.operands)
            if (operand.is_id) waiting_.push_back(operand.word);
        const bool is_loaded = each.op == Op::Load && take(stored_[variable_of(each[0])]);
        if (is_loaded || each.op == Op::Phi) take(conditions_);  // they decide which value arrives
    }

    bool take(std::vector<Id>& values) {
        waiting_.insert(waiting_.end(), values.begin(), values.end());
        return !std::exchange(values, {}).empty();
    }

    Id variable_of(Id pointer) const {
        while (definitions_[pointer] && definitions_[pointer]->op == Op::AccessChain)
            pointer = (*definitions_[pointer])[0];
        return pointer;
    }

    bool is_float_arithmetic(const Instruction& each) const {
        const bool computes = (each.op >= Op::FNegate && each.op <= Op::Dot) || module_.glsl_function(each);
        if (!computes) return false;
        const Id type = module_[each.type].op == Op::TypeMatrix ? module_[each.type][0] : each.type;
        return module_.scalar_of(type).op == Op::TypeFloat;
    }

    // Two stages that compute one precise position from the same inputs must agree on it, bit for bit.
    void make_positions_invariant(bool everywhere) {
        for (const Instruction& each : module_.declarations) {
            if (each.op != Op::Decorate || !each.has(1, Decoration::BuiltIn) || !each.has(2, BuiltIn::Position))
                continue;
            const auto stores_precise = [&](const Instruction& store) {
                return store.op == Op::Store && variable_of(store[0]) == each[0] &&
                       (everywhere || holds_precise(store[1]));
            };
            if (std::any_of(module_.body.begin(), module_.body.end(), stores_precise))
                module_.decorate(each[0], Decoration::Invariant);
        }
    }

    // Returns whether a part of this value is a precise one that has only been moved since.
    bool holds_precise(Id stored) const {
        std::vector<bool> is_seen(module_.bound());
        for (std::vector<Id> waiting = {stored}; !waiting.empty();) {
            const Instruction* const each = definitions_[waiting.back()];
            waiting.pop_back();
            if (!each || is_seen[each->result]) continue;
            if (each->is_precise) return true;
            is_seen[each->result] = true;
            const bool moves = (each->op >= Op::VectorShuffle && each->op <= Op::CopyObject) || each->op == Op::Phi ||
                               each->op == Op::Select;
            for (const Operand& operand : each->operands)
                if (moves && operand.is_id) waiting.push_back(operand.word);
        }
        return false;
    }

    Module& module_;
    std::vector<const Instruction*> definitions_;
    std::vector<bool> is_reached_;
    std::unordered_map<Id, std::vector<Id>> stored_;  // by variable
    std::vector<Id> conditions_, waiting_;
};

}  // namespace

void spread_precise(Module& module, bool everywhere) {
    const auto has = [&](auto test) { return std::any_of(module.body.begin(), module.body.end(), test); };
    if (!everywhere && !has([](const Instruction& each) { return each.is_precise; })) return;
    Spreader(module).run(everywhere || has([](const Instruction& each) { return each.op == Op::FunctionCall; }));
}

}  // namespace spirv
