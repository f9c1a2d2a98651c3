// A SPIR-V module as two lists of instructions, in which each operand knows whether it is an id.
#pragma once

#include "enums.h"

#include <cstddef>
#include <deque>
#include <optional>
#include <stdexcept>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

namespace spirv {

using Word = std::uint32_t;
using Id = Word;  // 0 is none

// This is no error for the user: the module then goes to SPIRV-Tools as it is. So does one for which an `at` fails.
struct Unsupported : std::out_of_range {
    using std::out_of_range::out_of_range;
};

struct Operand {
    Word word;
    bool is_id;

    bool operator==(const Operand& other) const { return word == other.word; }
};

inline Operand id(Id value) { return {value, true}; }

template <class Value>
Operand literal(Value value) {
    return {static_cast<Word>(value), false};
}

struct Instruction {
    Op op;
    Id type = 0;
    Id result = 0;
    std::vector<Operand> operands = {};  // those after the type and the result
    bool is_precise = false;             // its NoContraction, which a copy must keep
    bool is_relaxed = false;             // its RelaxedPrecision

    Word operator[](std::size_t index) const { return operands.at(index).word; }

    template <class Enum>
    bool has(std::size_t index, Enum value) const {
        return index < operands.size() && operands[index].word == static_cast<Word>(value);
    }

    template <class Enum>
    bool has_flag(std::size_t index, Enum flag) const {
        return index < operands.size() && (operands[index].word & static_cast<Word>(flag));
    }

    bool is_among(Op first, Op last) const { return op >= first && op <= last; }
};

// Returns the string that is all of an instruction's operands.
std::string text_of(const Instruction& instruction);

// These two let a table find an instruction that differs from another only in its result's id.
struct HashOfValue {
    std::size_t operator()(const Instruction* each) const {
        std::size_t hash = static_cast<std::size_t>(each->op) * 1000003 + each->type;
        for (const Operand& operand : each->operands) hash = hash * 1000003 + operand.word;
        return hash;
    }
};

struct SameValue {
    bool operator()(const Instruction* first, const Instruction* second) const {
        return first->op == second->op && first->type == second->type && first->operands == second->operands &&
               first->is_precise == second->is_precise && first->is_relaxed == second->is_relaxed;
    }
};

class Module {
public:
    std::deque<Instruction> declarations;  // all in front of the first function. Adding one moves no other
    std::vector<Instruction> body;

    explicit Module(const std::vector<Word>& words);
    // Leaves out the names of what is no longer there. Renumbering counts the ids in the order of their first mention.
    std::vector<Word> to_words(bool renumbers = false) const;

    Id bound() const { return header_[kBound]; }
    Id new_id();

    // Returns the type, constant or global variable with this id, or null if the id is none of those.
    const Instruction* global(Id result) const { return result < globals_.size() ? globals_[result] : nullptr; }
    const Instruction& operator[](Id result) const;
    // Returns the id of a type or a constant, and declares it if it is not there yet.
    Id intern(Op op, Id type, std::vector<Operand> operands = {});

    // Returns how many members, elements, columns or components a type has, or 0 if it has no fixed number of any.
    Word count_parts(Id type) const;
    Id part_type(Id type, Word index) const;
    // Any type but a vector counts as its own single component.
    Word count_components(Id type) const { return (*this)[type].op == Op::TypeVector ? (*this)[type][1] : 1; }
    const Instruction& scalar_of(Id type) const {
        return (*this)[count_components(type) > 1 ? (*this)[type][0] : type];
    }

    // Returns the function of GLSL.std.450 that an instruction calls, if it calls one.
    std::optional<GlslFunction> glsl_function(const Instruction& instruction) const;
    Id import_glsl();
    // Gives a global a decoration without operands, unless it has that.
    void decorate(Id target, Decoration decoration);
    // Drops each declaration whose opcode has been set to OpNop. That moves the others.
    void drop_nops();

private:
    static constexpr std::size_t kBound = 3;

    void declare(Instruction instruction);

    std::vector<Word> header_;
    Id glsl_ = 0;
    std::vector<Instruction> new_imports_, new_decorations_;  // they belong in the midst of the declarations
    std::vector<const Instruction*> globals_;
    std::unordered_set<const Instruction*, HashOfValue, SameValue> interned_;
};

// Collects replacements, by which the uses of one id become uses of another.
class Replacements {
public:
    void add(Id from, Id to) {
        if (from >= to_.size()) to_.resize(2 * std::size_t{from});
        to_[from] = to;
    }

    bool has(Id from) const { return from < to_.size() && to_[from]; }

    void apply(Instruction& instruction) const {
        for (Operand& operand : instruction.operands)
            while (operand.is_id && has(operand.word)) operand.word = to_[operand.word];
    }

private:
    std::vector<Id> to_;
};

}  // namespace spirv
