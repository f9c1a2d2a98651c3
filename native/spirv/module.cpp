#include "module.h"

#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <iterator>
#include <memory>

namespace spirv {
namespace {

constexpr std::size_t kHeaderWords = 5, kMaxInstructionWords = 0xFFFF;
constexpr Id kMaxBound = 0x3FFFFF;

bool is_id(spv_operand_type_t type) {
    return type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_SCOPE_ID ||
           type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID;
}

Instruction from_parsed(const spv_parsed_instruction_t& parsed) {
    Instruction made{static_cast<Op>(parsed.opcode), parsed.type_id, parsed.result_id};
    made.operands.reserve(parsed.num_words - 1u);
    for (int index = (made.type != 0) + (made.result != 0); index < parsed.num_operands; index++) {
        const spv_parsed_operand_t& operand = parsed.operands[index];
        for (int word = 0; word < operand.num_words; word++)
            made.operands.push_back({parsed.words[operand.offset + word], is_id(operand.type)});
    }
    return made;
}

std::vector<Instruction> parse(const std::vector<Word>& words) {
    static const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(
        spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvContextDestroy);
    std::vector<Instruction> all;
    all.reserve(words.size() / 3);
    const auto add = [](void* list, const spv_parsed_instruction_t* parsed) {
        static_cast<std::vector<Instruction>*>(list)->push_back(from_parsed(*parsed));
        return SPV_SUCCESS;
    };
    if (spvBinaryParse(context.get(), &all, words.data(), words.size(), nullptr, add, nullptr) != SPV_SUCCESS)
        throw Unsupported("it does not parse");
    return all;
}

void write(const Instruction& instruction, std::vector<Word>& words) {
    const std::size_t start = words.size();
    words.push_back(static_cast<Word>(instruction.op));
    if (instruction.type) words.push_back(instruction.type);
    if (instruction.result) words.push_back(instruction.result);
    for (const Operand& operand : instruction.operands) words.push_back(operand.word);
    if (words.size() - start > kMaxInstructionWords) throw Unsupported("an instruction is too long");
    words[start] |= static_cast<Word>(words.size() - start) << 16;
}

void write_decorations(const std::vector<Instruction>& body, std::vector<Word>& words) {
    for (const Instruction& each : body) {
        if (each.is_precise) write({Op::Decorate, 0, 0, {id(each.result), literal(Decoration::NoContraction)}}, words);
        if (each.is_relaxed)
            write({Op::Decorate, 0, 0, {id(each.result), literal(Decoration::RelaxedPrecision)}}, words);
    }
}

}  // namespace

Module::Module(const std::vector<Word>& words) {
    std::vector<Instruction> all = parse(words);
    header_.assign(words.begin(), words.begin() + kHeaderWords);
    const auto is_outside = [&](Id value) { return value >= bound(); };
    for (const Instruction& each : all) {
        const auto refers_outside = [&](const Operand& operand) { return operand.is_id && is_outside(operand.word); };
        if (bound() > kMaxBound || is_outside(each.result) || is_outside(each.type) ||
            std::any_of(each.operands.begin(), each.operands.end(), refers_outside))
            throw Unsupported("an id is too high");
    }
    const auto functions = std::find_if(all.begin(), all.end(), [](auto& each) { return each.op == Op::Function; });
    body.assign(std::make_move_iterator(functions), std::make_move_iterator(all.end()));

    std::vector<Instruction*> locals(bound());
    for (Instruction& each : body) locals[each.result] = &each;
    for (auto each = all.begin(); each != functions; ++each) {
        Instruction* const target = each->op == Op::Decorate ? locals[(*each)[0]] : nullptr;
        const bool is_precise = target && each->has(1, Decoration::NoContraction);
        if (is_precise || (target && each->has(1, Decoration::RelaxedPrecision))) {
            (is_precise ? target->is_precise : target->is_relaxed) = true;
            decorations_at_ = declarations.size();
        } else {
            declare(std::move(*each));
        }
    }
}

std::vector<Word> Module::to_words() const {
    std::vector<bool> is_local(bound());
    for (const Instruction& each : body) is_local[each.result] = true;
    std::vector<Word> words = header_;
    for (std::size_t index = 0; index < declarations.size(); index++) {
        if (index == decorations_at_) write_decorations(body, words);
        const Instruction& each = declarations[index];
        if (each.op != Op::Name || global(each[0]) || is_local[each[0]]) write(each, words);
    }
    for (const Instruction& each : body) write(each, words);
    return words;
}

Id Module::new_id() {
    if (bound() == kMaxBound) throw Unsupported("it has run out of ids");
    return header_[kBound]++;
}

const Instruction& Module::operator[](Id result) const {
    if (!global(result)) throw Unsupported("an id is not declared");
    return *global(result);
}

Id Module::intern(Op op, Id type, std::vector<Operand> operands) {
    std::vector<Word> words;
    for (const Operand& operand : operands) words.push_back(operand.word);
    Id& found = interned_[{op, type, words}];
    if (found) return found;
    for (const Instruction& each : declarations)
        if (each.op == op && each.type == type && each.operands == operands) return found = each.result;
    found = new_id();
    declare({op, type, found, std::move(operands)});
    return found;
}

Word Module::count_parts(Id type) const {
    const Instruction& found = (*this)[type];
    if (found.op == Op::TypeStruct) return static_cast<Word>(found.operands.size());
    if (found.op == Op::TypeVector || found.op == Op::TypeMatrix) return found[1];
    return found.op == Op::TypeArray && (*this)[found[1]].op == Op::Constant ? (*this)[found[1]][0] : 0;
}

Id Module::part_type(Id type, Word index) const {
    const Instruction& found = (*this)[type];
    return found[found.op == Op::TypeStruct ? index : 0];
}

void Module::declare(Instruction instruction) {
    const Instruction& added = declarations.emplace_back(std::move(instruction));
    if (added.result >= globals_.size()) globals_.resize(bound());
    if (added.result) globals_[added.result] = &added;
}

}  // namespace spirv
