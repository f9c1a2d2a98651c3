#include "module.h"

#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <iterator>
#include <memory>

namespace spirv {
namespace {

constexpr std::size_t kHeaderWords = 5, kMaxInstructionWords = 0xFFFF;
constexpr Id kMaxBound = 0x3FFFFF;
constexpr char kGlsl[] = "GLSL.std.450";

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

class Writer {
public:
    std::vector<Word> words;
    Id next_id = 1;

    Writer(std::vector<Word> header, Id bound, bool renumbers)
        : words(std::move(header)), numbers_(renumbers ? bound : 0) {}

    void write(const Instruction& each) {
        const std::size_t size = 1 + (each.type != 0) + (each.result != 0) + each.operands.size();
        if (size > kMaxInstructionWords) throw Unsupported("an instruction is too long");
        words.push_back(static_cast<Word>(each.op) | static_cast<Word>(size) << 16);
        if (each.type) words.push_back(number_of(each.type));
        if (each.result) words.push_back(number_of(each.result));
        for (const Operand& operand : each.operands)
            words.push_back(operand.is_id ? number_of(operand.word) : operand.word);
    }

    void write_decorations(const std::vector<Instruction>& body) {
        for (const Instruction& each : body) {
            if (each.is_precise) write({Op::Decorate, 0, 0, {id(each.result), literal(Decoration::NoContraction)}});
            if (each.is_relaxed) write({Op::Decorate, 0, 0, {id(each.result), literal(Decoration::RelaxedPrecision)}});
        }
    }

private:
    Id number_of(Id value) {
        if (numbers_.empty()) return value;
        if (!numbers_[value]) numbers_[value] = next_id++;
        return numbers_[value];
    }

    std::vector<Id> numbers_;
};

// Returns whether the instruction belongs among the types, constants and variables, which follow the decorations.
bool follows_decorations(const Instruction& each) {
    if (each.op == Op::Line || each.op == Op::TypeForwardPointer) return true;
    return each.result && each.op != Op::ExtInstImport && each.op != Op::String && each.op != Op::DecorationGroup;
}

}  // namespace

std::string text_of(const Instruction& instruction) {
    std::string text;
    for (const Operand& operand : instruction.operands)
        for (Word word = operand.word; word; word >>= 8) text += static_cast<char>(word & 0xFF);
    return text;
}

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
        } else if (!target || !each->has(1, Decoration::NonWritable)) {  // on a local, that is only a hint
            if (each->op == Op::ExtInstImport && text_of(*each) == kGlsl) glsl_ = each->result;
            declare(std::move(*each));
        }
    }
}

std::vector<Word> Module::to_words(bool renumbers) const {
    std::vector<bool> is_local(bound());
    for (const Instruction& each : body) is_local[each.result] = true;
    Writer writer(header_, bound(), renumbers);
    const auto first_type = std::find_if(declarations.begin(), declarations.end(), follows_decorations);
    for (const Instruction& each : declarations) {
        if (each.op == Op::MemoryModel)
            for (const Instruction& added : new_imports_) writer.write(added);
        if (first_type != declarations.end() && &each == &*first_type) {
            for (const Instruction& added : new_decorations_)
                if (global(added[0])) writer.write(added);
            writer.write_decorations(body);
        }
        if (each.op != Op::Name || global(each[0]) || is_local[each[0]]) writer.write(each);
    }
    for (const Instruction& each : body) writer.write(each);
    if (renumbers) writer.words[kBound] = writer.next_id;
    return std::move(writer.words);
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
    Instruction wanted{op, type, 0, std::move(operands)};
    if (const auto found = interned_.find(&wanted); found != interned_.end()) return (*found)->result;
    wanted.result = new_id();
    declare(std::move(wanted));
    return declarations.back().result;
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

std::optional<GlslFunction> Module::glsl_function(const Instruction& instruction) const {
    if (instruction.op != Op::ExtInst || instruction[0] != glsl_) return std::nullopt;
    return static_cast<GlslFunction>(instruction[1]);
}

Id Module::import_glsl() {
    if (glsl_) return glsl_;
    std::vector<Operand> name((sizeof kGlsl + 3) / 4, literal(0));
    for (std::size_t at = 0; at < sizeof kGlsl; at++) name[at / 4].word |= static_cast<Word>(kGlsl[at]) << at % 4 * 8;
    new_imports_.push_back({Op::ExtInstImport, 0, glsl_ = new_id(), std::move(name)});
    return glsl_;
}

void Module::decorate(Id target, Decoration decoration) {
    const Instruction added{Op::Decorate, 0, 0, {id(target), literal(decoration)}};
    const auto is_same = [&](const Instruction& each) {
        return each.op == added.op && each.operands == added.operands;
    };
    if (std::none_of(declarations.begin(), declarations.end(), is_same)) new_decorations_.push_back(added);
}

void Module::drop_nops() {
    std::deque<Instruction> all = std::exchange(declarations, {});
    globals_.clear();
    interned_.clear();
    for (Instruction& each : all)
        if (each.op != Op::Nop) declare(std::move(each));
}

void Module::declare(Instruction instruction) {
    const Instruction& added = declarations.emplace_back(std::move(instruction));
    if (!added.result) return;
    if (added.result >= globals_.size()) globals_.resize(bound());
    globals_[added.result] = &added;
    interned_.insert(&added);
}

}  // namespace spirv
