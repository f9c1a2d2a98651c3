// SPIR-V's control flow has no goto. So a function that returns early becomes the one case of a switch, and its
// returns become breaks. A break leaves only the innermost loop or switch: after each, a flag says whether to go on.
#include "passes.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace spirv {
namespace {

bool is_return(const Instruction& last) { return last.op == Op::Return || last.op == Op::ReturnValue; }

// Says where a block lies within its function.
struct Nesting {
    Id leaves_to = 0;  // the merge block of the innermost loop or switch
    bool is_nested = false;
    bool is_in_continue = false;  // the step of a loop
};

struct Function {
    Id result_type = 0;
    std::vector<Id> parameters;
    Blocks blocks;
    std::vector<Nesting> nestings;  // of each block
    bool returns_early = false;
};

void find_nestings(Function& function) {
    struct Construct {
        Id merge, continue_target;
        Nesting inside;
    };
    std::vector<Construct> open = {{0, 0, {}}};
    for (const Block& block : function.blocks) {
        if (block.label == open.back().merge) open.pop_back();
        if (block.label == open.back().continue_target) open.back().inside.is_in_continue = true;
        Nesting nesting = function.nestings.emplace_back(open.back().inside);
        if (const Instruction* const merge = block.merge()) {
            const bool is_loop = merge->op == Op::LoopMerge;
            nesting.is_nested = true;
            if (is_loop || block.code.back().op == Op::Switch) nesting.leaves_to = (*merge)[0];
            open.push_back({(*merge)[0], is_loop ? (*merge)[1] : 0, nesting});
        }
        const bool is_last = &block == &function.blocks.back() && !function.nestings.back().is_nested;
        function.returns_early |= is_return(block.code.back()) != is_last;  // one that never returns counts too
    }
}

std::unordered_map<Id, Function> split_functions(std::vector<Instruction> body) {
    std::unordered_map<Id, Function> functions;
    if (body.back().op != Op::FunctionEnd) throw Unsupported("it is cut short");
    Function* function = nullptr;  // the body starts with one
    for (Instruction& each : body) {
        if (each.op == Op::Function) {
            function = &functions[each.result];
            function->result_type = each.type;
        } else if (each.op == Op::FunctionParameter) {
            function->parameters.push_back(each.result);
        } else if (each.op == Op::Label) {
            function->blocks.push_back({each.result});
        } else if (function->blocks.empty()) {
            throw Unsupported("a function has no code");
        } else if (each.op == Op::FunctionEnd) {
            put_in_order(function->blocks);
            find_nestings(*function);
        } else {
            function->blocks.back().code.push_back(std::move(each));
        }
    }
    return functions;
}

class Inliner {
public:
    explicit Inliner(Module& module)
        : module_(module), functions_(split_functions(std::move(module.body))), copies_(module.bound()) {}

    Blocks run(Id entry) {
        blocks_.push_back({module_.new_id()});
        Call call;
        call.is_entry = true;
        copy_function(functions_.at(entry), call);
        put_in_order(blocks_);
        return std::move(blocks_);
    }

private:
    struct Call {
        bool is_entry = false;
        bool is_in_continue = false;
        Id value = 0;  // that it returns
        // A function that returns early needs these: the block after it, and two variables.
        Id exit = 0, result = 0, has_returned = 0;
        std::unordered_set<Id> left = {};  // the merge blocks that a return breaks to
    };

    void copy_function(const Function& function, Call& call) {
        for (const Block& block : function.blocks) copies_[block.label] = module_.new_id();
        for (std::size_t index = 0; index < function.blocks.size(); index++) {
            const Block& block = function.blocks[index];
            const Nesting& nesting = function.nestings[index];
            if (index) blocks_.push_back({copies_[block.label]});  // the first goes on in the caller's
            if (call.left.count(block.label)) leave_if_returned(call, nesting);
            for (const Instruction& each : block.code) copy_instruction(each, call, nesting);
        }
    }

    void copy_instruction(const Instruction& original, Call& call, const Nesting& nesting) {
        Instruction copy = original;
        for (Operand& operand : copy.operands)
            if (operand.is_id && copies_[operand.word]) operand.word = in_this_block(copies_[operand.word]);
        const bool is_in_continue = call.is_in_continue || nesting.is_in_continue;
        if (is_in_continue && (copy.op == Op::Kill || copy.op == Op::TerminateInvocation || copy.op == Op::Unreachable))
            throw Unsupported("every way through the step of a loop must lead back to its header");

        if (copy.op == Op::FunctionCall) {
            copies_[original.result] = inline_call(copy, is_in_continue);
        } else if (is_return(copy) && !call.is_entry) {
            return_from(call, copy.operands.empty() ? 0 : copy[0], nesting);
        } else {
            if (copy.result) copy.result = copies_[original.result] = module_.new_id();
            if (copy.op == Op::SampledImage) sampled_images_.emplace(copy.result, std::pair(blocks_.size(), copy));
            if (copy.op == Op::Variable && copy.operands.size() > 1) {  // each call must initialize it
                store(declare(copy), copy[1]);
            } else {
                emit(std::move(copy));
            }
        }
    }

    Id inline_call(const Instruction& site, bool is_in_continue) {
        const Function& function = functions_.at(site[0]);
        if (!active_.insert(site[0]).second) throw Unsupported("a function calls itself");
        for (std::size_t index = 0; index < function.parameters.size(); index++)
            copies_[function.parameters[index]] = site[index + 1];
        Call call;
        call.is_in_continue = is_in_continue;
        if (function.returns_early) open_switch(function, call);
        copy_function(function, call);
        if (call.exit) blocks_.push_back({call.exit});
        active_.erase(site[0]);
        return call.result ? load(call.result, function.result_type) : call.value;
    }

    void open_switch(const Function& function, Call& call) {
        if (module_[function.result_type].op != Op::TypeVoid) call.result = new_variable(function.result_type);
        store(call.has_returned = new_variable(boolean()), module_.intern(Op::ConstantFalse, boolean()));
        const Id integer = module_.intern(Op::TypeInt, 0, {literal(32), literal(0)}), only_case = module_.new_id();
        emit({Op::SelectionMerge, 0, 0, {id(call.exit = module_.new_id()), literal(0)}});
        emit({Op::Switch, 0, 0, {id(module_.intern(Op::Constant, integer, {literal(0)})), id(only_case)}});
        blocks_.push_back({only_case});
    }

    void return_from(Call& call, Id value, const Nesting& nesting) {
        call.value = value;
        if (!call.exit) return;
        if (value) store(call.result, value);
        if (nesting.leaves_to) store(call.has_returned, module_.intern(Op::ConstantTrue, boolean()));
        emit({Op::Branch, 0, 0, {id(way_out(call, nesting))}});
    }

    void leave_if_returned(Call& call, const Nesting& nesting) {
        const Id has_returned = load(call.has_returned, boolean()), rest = module_.new_id();
        emit({Op::SelectionMerge, 0, 0, {id(rest), literal(0)}});
        emit({Op::BranchConditional, 0, 0, {id(has_returned), id(way_out(call, nesting)), id(rest)}});
        blocks_.push_back({rest});
    }

    Id way_out(Call& call, const Nesting& nesting) {
        if (!nesting.leaves_to) return call.exit;
        call.left.insert(nesting.leaves_to);
        return copies_[nesting.leaves_to];
    }

    // An OpSampledImage must be in the block that uses it, and a call between the two may have ended that block.
    Id in_this_block(Id value) {
        const auto found = sampled_images_.find(value);
        if (found == sampled_images_.end() || found->second.first == blocks_.size()) return value;
        Instruction again = found->second.second;
        again.result = module_.new_id();
        return emit(std::move(again));
    }

    Id boolean() { return module_.intern(Op::TypeBool, 0); }

    Id new_variable(Id type) {
        const Id pointer = module_.intern(Op::TypePointer, 0, {literal(StorageClass::Function), id(type)});
        return declare({Op::Variable, pointer, module_.new_id()});
    }

    Id declare(Instruction variable) {
        variable.operands = {literal(StorageClass::Function)};
        return emit(std::move(variable));
    }

    Id load(Id variable, Id type) { return emit({Op::Load, type, module_.new_id(), {id(variable)}}); }
    void store(Id variable, Id value) { emit({Op::Store, 0, 0, {id(variable), id(value)}}); }
    Id emit(Instruction instruction) { return blocks_.back().code.emplace_back(std::move(instruction)).result; }

    Module& module_;
    const std::unordered_map<Id, Function> functions_;
    std::unordered_set<Id> active_;
    std::vector<Id> copies_;  // by each id of a function: what stands for it in the latest call
    std::unordered_map<Id, std::pair<std::size_t, Instruction>> sampled_images_;  // each with its block's number
    Blocks blocks_;
};

}  // namespace

Blocks inline_calls(Module& module, Id entry) { return Inliner(module).run(entry); }

}  // namespace spirv
