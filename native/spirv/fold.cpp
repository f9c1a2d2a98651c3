#include "fold.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace spirv {
namespace {

using Bits = std::optional<Word>;  // of a scalar. A bool is 0 or 1

float to_float(Word bits) {
    float value = 0;
    std::memcpy(&value, &bits, sizeof value);
    return value;
}

// Devices differ in what they make of denormals, and of what is not finite.
bool is_ordinary(float value) { return std::isnormal(value) || value == 0; }

Bits from_float(float value) {
    Word bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return is_ordinary(value) ? Bits(bits) : std::nullopt;
}

Bits of_floats(Op op, float a, float b) {
    if (!is_ordinary(a) || !is_ordinary(b)) return std::nullopt;
    switch (op) {
        case Op::FNegate: return from_float(-a);
        case Op::FAdd: return from_float(a + b);
        case Op::FSub: return from_float(a - b);
        case Op::FMul: return from_float(a * b);
        case Op::ConvertFToU:
        case Op::ConvertFToS: return a >= 0 && a < 0x1p31f ? Bits(static_cast<Word>(a)) : std::nullopt;
        case Op::FOrdEqual:
        case Op::FUnordEqual: return a == b;
        case Op::FOrdNotEqual:
        case Op::FUnordNotEqual: return a != b;
        case Op::FOrdLessThan:
        case Op::FUnordLessThan: return a < b;
        case Op::FOrdGreaterThan:
        case Op::FUnordGreaterThan: return a > b;
        case Op::FOrdLessThanEqual:
        case Op::FUnordLessThanEqual: return a <= b;
        case Op::FOrdGreaterThanEqual:
        case Op::FUnordGreaterThanEqual: return a >= b;
        default: return std::nullopt;
    }
}

// An operation with one operand ignores `b`.
Bits of_scalars(Op op, Word a, Word b) {
    const auto signed_a = static_cast<std::int32_t>(a), signed_b = static_cast<std::int32_t>(b);
    switch (op) {
        case Op::Bitcast: return a;
        case Op::ConvertSToF: return from_float(static_cast<float>(signed_a));
        case Op::ConvertUToF: return from_float(static_cast<float>(a));
        case Op::SNegate: return 0 - a;
        case Op::IAdd: return a + b;
        case Op::ISub: return a - b;
        case Op::IMul: return a * b;
        case Op::UDiv: return b ? Bits(a / b) : std::nullopt;
        case Op::UMod: return b ? Bits(a % b) : std::nullopt;
        case Op::SDiv: return signed_b > 0 ? Bits(static_cast<Word>(signed_a / signed_b)) : std::nullopt;
        case Op::ShiftLeftLogical: return b < 32 ? Bits(a << b) : std::nullopt;
        case Op::ShiftRightLogical: return b < 32 ? Bits(a >> b) : std::nullopt;
        case Op::ShiftRightArithmetic: return b < 32 ? Bits(signed_a < 0 ? ~(~a >> b) : a >> b) : std::nullopt;
        case Op::Not: return ~a;
        case Op::LogicalNot: return !a;
        case Op::BitwiseAnd:
        case Op::LogicalAnd: return a & b;
        case Op::BitwiseOr:
        case Op::LogicalOr: return a | b;
        case Op::BitwiseXor: return a ^ b;
        case Op::IEqual:
        case Op::LogicalEqual: return a == b;
        case Op::INotEqual:
        case Op::LogicalNotEqual: return a != b;
        case Op::ULessThan: return a < b;
        case Op::ULessThanEqual: return a <= b;
        case Op::UGreaterThan: return a > b;
        case Op::UGreaterThanEqual: return a >= b;
        case Op::SLessThan: return signed_a < signed_b;
        case Op::SLessThanEqual: return signed_a <= signed_b;
        case Op::SGreaterThan: return signed_a > signed_b;
        case Op::SGreaterThanEqual: return signed_a >= signed_b;
        default: return of_floats(op, to_float(a), to_float(b));
    }
}

bool fits_a_word(const Instruction& type) {
    return type.op == Op::TypeBool || ((type.op == Op::TypeInt || type.op == Op::TypeFloat) && type[0] == 32);
}

Id scalar(Module& module, Id type, Word bits) {
    if (module[type].op == Op::TypeBool) return module.intern(bits ? Op::ConstantTrue : Op::ConstantFalse, type);
    return module.intern(Op::Constant, type, {literal(bits)});
}

class Folder {
public:
    Folder(Module& module, const Constants& constants) : module_(module), constants_(constants) {}

    Id fold(const Instruction& each) {
        switch (each.op) {
            case Op::CopyObject: return constants_[each[0]];
            case Op::Select: return selected(each);
            case Op::LogicalAnd: return either_is(each, Op::ConstantFalse);
            case Op::LogicalOr: return either_is(each, Op::ConstantTrue);
            case Op::CompositeExtract: return extracted(each);
            case Op::CompositeConstruct: return has_only_constants(each) ? constructed(each) : 0;
            default: return computed(each);
        }
    }

private:
    bool has_only_constants(const Instruction& each) const {
        return std::all_of(each.operands.begin(), each.operands.end(),
                           [&](const Operand& operand) { return operand.is_id && constants_[operand.word]; });
    }

    bool is(Id value, Op op) const { return constants_[value] && module_[constants_[value]].op == op; }

    Id selected(const Instruction& each) const {
        if (is(each[0], Op::ConstantTrue)) return constants_[each[1]];
        if (is(each[0], Op::ConstantFalse)) return constants_[each[2]];
        return constants_[each[1]] == constants_[each[2]] ? constants_[each[1]] : 0;
    }

    Id either_is(const Instruction& each, Op deciding) {
        for (const Operand& operand : each.operands)
            if (is(operand.word, deciding)) return constants_[operand.word];
        return computed(each);
    }

    Id extracted(const Instruction& each) const {
        Id part = constants_[each[0]];
        for (std::size_t at = 1; part && at < each.operands.size(); at++) {
            part = module_[part].op == Op::ConstantComposite ? module_[part][each[at]] : 0;
            if (part < constants_.size()) part = constants_[part];  // a newer one was made here, and stands for itself
        }
        return part;
    }

    Id constructed(const Instruction& each) {
        const bool is_vector = module_[each.type].op == Op::TypeVector;
        std::vector<Operand> parts;
        for (const Operand& operand : each.operands) {
            const Instruction& part = module_[constants_[operand.word]];
            if (is_vector && part.op == Op::ConstantComposite)
                parts.insert(parts.end(), part.operands.begin(), part.operands.end());
            else
                parts.push_back(id(part.result));
        }
        return module_.intern(Op::ConstantComposite, each.type, std::move(parts));
    }

    Id computed(const Instruction& each) {
        if (!each.is_among(Op::ConvertFToU, Op::Not) || each.is_precise || !has_only_constants(each)) return 0;
        const Instruction& scalar_type = module_.scalar_of(each.type);
        const Word size = module_.count_components(each.type);
        if (!fits_a_word(scalar_type)) return 0;
        std::vector<Operand> components;
        for (Word at = 0; at < size; at++) {
            const Bits a = bits_of(each[0], at, size), b = bits_of(each.operands.back().word, at, size);
            const Bits result = a && b ? of_scalars(each.op, *a, *b) : std::nullopt;
            if (!result) return 0;
            components.push_back(id(scalar(module_, scalar_type.result, *result)));
        }
        return size == 1 ? components[0].word : module_.intern(Op::ConstantComposite, each.type, std::move(components));
    }

    Bits bits_of(Id value, Word component, Word size) const {
        const Instruction& whole = module_[constants_[value]];
        if (module_.count_components(whole.type) != size) return std::nullopt;
        const Instruction& part = size == 1 ? whole : module_[whole[component]];
        if (part.op == Op::ConstantTrue || part.op == Op::ConstantFalse) return part.op == Op::ConstantTrue;
        return part.op == Op::Constant && fits_a_word(module_[part.type]) ? Bits(part[0]) : std::nullopt;
    }

    Module& module_;
    const Constants& constants_;
};

// SPIRV-Tools writes some zeros that it has computed as an OpConstantNull.
Id spelled_out(Module& module, Id type) {
    const Instruction& scalar_type = module.scalar_of(type);
    if (!fits_a_word(scalar_type)) return 0;
    const Id zero = scalar(module, scalar_type.result, 0);
    const Word size = module.count_components(type);
    return size == 1 ? zero : module.intern(Op::ConstantComposite, type, std::vector<Operand>(size, id(zero)));
}

}  // namespace

Constants find_constants(Module& module) {
    Constants constants(module.bound());
    for (std::size_t at = 0; at < module.declarations.size(); at++) {  // the loop may add some
        const Instruction& each = module.declarations[at];
        if (each.op == Op::ConstantNull) {
            const Id zero = spelled_out(module, each.type);
            constants.resize(module.bound());
            constants[each.result] = zero;
        } else if (each.is_among(Op::ConstantTrue, Op::Constant)) {
            constants[each.result] = module.intern(each.op, each.type, each.operands);
        } else if (each.op == Op::ConstantComposite) {
            constants[each.result] = each.result;
        }
    }
    return constants;
}

Id fold(Module& module, const Instruction& each, const Constants& constants) {
    return Folder(module, constants).fold(each);
}

}  // namespace spirv
