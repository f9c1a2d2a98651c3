// A resource or an input that the code does not use must go, or it would get a binding or a location.
#include "passes.h"

#include <algorithm>

namespace spirv {
namespace {

// Returns whether the instruction only describes its first operand, and so must be removed along with that.
bool annotates(const Instruction& each) {
    switch (each.op) {
        case Op::Name:
        case Op::MemberName:
        case Op::Decorate:
        case Op::MemberDecorate:
        case Op::DecorateId:
        case Op::DecorateString:
        case Op::MemberDecorateString:
        case Op::TypeForwardPointer: return true;
        default: return false;
    }
}

bool sets_the_group_size(const Instruction& each) {
    return each.op == Op::Decorate && each.has(1, Decoration::BuiltIn) && each.has(2, BuiltIn::WorkgroupSize);
}

class Usage {
public:
    explicit Usage(const Module& module) : module_(module), is_used_(module.bound()) {
        for (const Instruction& each : module.body) add(each);
        for (const Instruction& each : module.declarations) {
            const bool is_setting = !each.result && !annotates(each) && each.op != Op::EntryPoint;
            if (is_setting || sets_the_group_size(each) || each.op == Op::ExtInstImport) add(each);
        }
        for (const Instruction& each : module.declarations)
            if (each.op == Op::DecorateId && has(each[0]) && !each.has(1, Decoration::CounterBuffer)) add(each);
    }

    bool has(Id value) const { return is_used_[value]; }

private:
    void add(const Instruction& user) {
        is_used_[user.result] = true;
        mark_inputs(user);
        while (!waiting_.empty()) {
            const Instruction& global = *waiting_.back();
            waiting_.pop_back();
            mark_inputs(global);
        }
    }

    void mark_inputs(const Instruction& user) {
        mark(user.type);
        for (const Operand& operand : user.operands)
            if (operand.is_id) mark(operand.word);
    }

    void mark(Id value) {
        if (is_used_[value]) return;
        is_used_[value] = true;
        if (module_.global(value)) waiting_.push_back(module_.global(value));
    }

    const Module& module_;
    std::vector<bool> is_used_;
    std::vector<const Instruction*> waiting_;
};

}  // namespace

void remove_unused_declarations(Module& module) {
    const Usage usage(module);
    const auto is_unused = [&](const Operand& operand) { return operand.is_id && !usage.has(operand.word); };
    for (Instruction& each : module.declarations) {
        std::vector<Operand>& operands = each.operands;
        if (each.op == Op::EntryPoint)
            operands.erase(std::remove_if(operands.begin(), operands.end(), is_unused), operands.end());
        else if (each.result ? !usage.has(each.result) : std::any_of(operands.begin(), operands.end(), is_unused))
            each.op = Op::Nop;
    }
    module.drop_nops();
}

}  // namespace spirv
