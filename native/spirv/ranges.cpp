#include "ranges.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace spirv {
namespace {

constexpr int kMaxDepth = 48;
constexpr double kMaxFloat = 3e38, kMaxUint = 4294967295.0, kSignBit = 2147483648.0;
constexpr double kMaxPixel = 1 << 20;      // no device has a wider framebuffer
constexpr double kRounding = 1.0 / 256.0;  // more than one operation can be off by, even with 16 bits

Range between(double low, double high) { return {low, high, false}; }

Range joined(const Range& a, const Range& b) {
    return {std::min(a.low, b.low), std::max(a.high, b.high), a.may_be_nan || b.may_be_nan};
}

bool is_finite(const Range& range) { return range.is_within(-kMaxFloat, kMaxFloat); }

// Returns the range of a float result whose exact value lies between the least and the greatest of these numbers.
Range rounded(std::initializer_list<double> corners) {
    const auto [low, high] = std::minmax(corners);
    const Range range = between(low - std::abs(low) * kRounding, high + std::abs(high) * kRounding);
    return is_finite(range) ? range : Range{};
}

Range sum(const Range& a, const Range& b) {
    return is_finite(a) && is_finite(b) ? rounded({a.low + b.low, a.high + b.high}) : Range{};
}

Range product(const Range& a, const Range& b) {
    if (!is_finite(a) || !is_finite(b)) return {};
    return rounded({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
}

Range negated(const Range& range) { return {-range.high, -range.low, range.may_be_nan}; }

// Where one operand is a NaN, the result is the other.
Range larger(const Range& a, const Range& b) {
    Range range = {std::max(a.low, b.low), std::max(a.high, b.high), a.may_be_nan && b.may_be_nan};
    if (a.may_be_nan) range.low = std::min(range.low, b.low);
    if (b.may_be_nan) range.low = std::min(range.low, a.low);
    return range;
}

Range smaller(const Range& a, const Range& b) { return negated(larger(negated(a), negated(b))); }

Range unless_it_wraps(double low, double high) { return high <= kMaxUint ? between(low, high) : Range{}; }

Range of_constant(const Instruction& constant, const Instruction& type) {
    double value = constant[0];
    if (type.op == Op::TypeFloat && type[0] == 32) {
        float single = 0;
        std::memcpy(&single, &constant.operands[0].word, sizeof single);
        value = single;
    } else if (type[0] == 64) {
        const std::uint64_t bits = constant[0] | std::uint64_t{constant[1]} << 32;
        value = static_cast<double>(bits);
        if (type.op == Op::TypeFloat) std::memcpy(&value, &bits, sizeof value);
    } else if (type.op == Op::TypeFloat) {  // a half: its exponent has 5 bits, and its mantissa 10
        const int exponent = constant[0] >> 10 & 31;
        if (exponent == 31) return {};
        value = std::ldexp((constant[0] & 1023) + (exponent ? 1024 : 0), std::max(exponent, 1) - 25);
        value = constant[0] & 0x8000 ? -value : value;
    }
    return std::isnan(value) ? Range{} : between(value, value);
}

}  // namespace

Range Range::as_signed() const {
    if (high < kSignBit) return *this;
    return low >= kSignBit ? between(low - 2 * kSignBit, high - 2 * kSignBit) : between(-kSignBit, kSignBit - 1);
}

Ranges::Ranges(const Module& module) : module_(module), definitions_(module.bound()) {
    for (const Instruction& each : module.body) definitions_[each.result] = &each;
    for (const Instruction& each : module.declarations)
        if (each.op == Op::Decorate && each.has(1, Decoration::BuiltIn)) built_ins_[each[0]] = each[2];
}

Range Ranges::of(Id value) {
    Range range = of(value, 0);
    for (Word component = 1; component < module_.count_components(type_of(value)); component++)
        range = joined(range, of(value, component));
    return range;
}

const Instruction& Ranges::definition(Id value) const {
    return value < definitions_.size() && definitions_[value] ? *definitions_[value] : module_[value];
}

Range Ranges::find(Id value, Word component, int depth) {
    const Instruction& each = definition(value);
    const Instruction& scalar = module_.scalar_of(each.type);
    const bool is_integer = scalar.op == Op::TypeInt;
    if (!is_integer && scalar.op != Op::TypeFloat) return {};
    const Range any = is_integer ? between(0, std::ldexp(1.0, static_cast<int>(scalar[0])) - 1) : Range{};
    if (module_.count_components(each.type) == 1) component = 0;

    // While a value is being looked at it can be anything, which ends the search around a loop.
    const auto [place, is_new] = known_.insert({std::uint64_t{value} << 32 | component, any});
    Range& range = place->second;
    if (!is_new || depth == kMaxDepth) return range;
    const Range found = of_moved(each, component, depth + 1);
    return range = is_integer && !found.is_within(any.low, any.high) ? any : found;
}

// Follows the instructions that compute nothing.
Range Ranges::of_moved(const Instruction& each, Word component, int depth) {
    const auto size_of = [&](Id value) { return module_.count_components(type_of(value)); };
    switch (each.op) {
        case Op::Constant: return of_constant(each, module_[each.type]);
        case Op::ConstantNull: return between(0, 0);
        case Op::CopyObject: return find(each[0], component, depth);
        case Op::Load: return of_input(each[0], component);
        case Op::Select: return joined(find(each[1], component, depth), find(each[2], component, depth));
        case Op::CompositeExtract: return size_of(each[0]) > 1 ? find(each[0], each[1], depth) : Range{};
        case Op::CompositeInsert: return find(each[component == each[2] ? 0 : 1], component, depth);
        case Op::VectorShuffle: {
            const Word chosen = each[2 + component], first = size_of(each[0]);
            if (chosen >= first + size_of(each[1])) return {};
            return chosen < first ? find(each[0], chosen, depth) : find(each[1], chosen - first, depth);
        }
        case Op::ConstantComposite:
        case Op::CompositeConstruct:
            for (const Operand& part : each.operands) {
                if (component < size_of(part.word)) return find(part.word, component, depth);
                component -= size_of(part.word);
            }
            return {};
        case Op::Phi: {
            Range range = find(each[0], component, depth);
            for (std::size_t at = 2; at < each.operands.size(); at += 2)
                range = joined(range, find(each[at], component, depth));
            return range;
        }
        default:
            return module_.glsl_function(each) ? of_function(each, component, depth)
                                               : of_computed(each, component, depth);
    }
}

Range Ranges::of_computed(const Instruction& each, Word component, int depth) {
    const auto operand = [&](std::size_t at) { return find(each[at], component, depth); };
    const auto has_words = [&](Id type) {
        return module_.scalar_of(type).op == Op::TypeInt && module_.scalar_of(type)[0] == 32;
    };
    if (module_.scalar_of(each.type)[0] != 32) return {};
    switch (each.op) {
        case Op::FNegate: return negated(operand(0));
        case Op::FAdd: return sum(operand(0), operand(1));
        case Op::FSub: return sum(operand(0), negated(operand(1)));
        case Op::FMul:
        case Op::VectorTimesScalar: return product(operand(0), operand(1));
        case Op::FDiv: {
            const Range divisor = operand(1);
            if (!divisor.is_within(1 / kMaxUint, kMaxUint)) return {};
            return product(operand(0), between(1 / divisor.high, 1 / divisor.low));
        }
        case Op::ConvertUToF: return rounded({operand(0).low, operand(0).high});
        case Op::ConvertSToF:
            return has_words(type_of(each[0])) ? rounded({operand(0).as_signed().low, operand(0).as_signed().high})
                                               : Range{};
        case Op::ConvertFToU:
        case Op::ConvertFToS:
            return operand(0).is_within(0, kSignBit - 1) ? between(std::floor(operand(0).low), operand(0).high)
                                                         : Range{};
        case Op::Bitcast: return has_words(each.type) && has_words(type_of(each[0])) ? operand(0) : Range{};
        case Op::IAdd: return unless_it_wraps(operand(0).low + operand(1).low, operand(0).high + operand(1).high);
        case Op::IMul: return unless_it_wraps(operand(0).low * operand(1).low, operand(0).high * operand(1).high);
        case Op::UDiv: return operand(1).low >= 1 ? between(0, operand(0).high / operand(1).low) : Range{};
        case Op::UMod: return operand(1).low >= 1 ? between(0, operand(1).high - 1) : Range{};
        case Op::BitwiseAnd: return between(0, std::min(operand(0).high, operand(1).high));
        case Op::BitwiseOr: return between(std::max(operand(0).low, operand(1).low), kMaxUint);
        case Op::ShiftLeftLogical:
            return unless_it_wraps(operand(0).low, operand(0).high * std::exp2(std::min(operand(1).high, 32.0)));
        case Op::ShiftRightLogical:
            return operand(1).high < 32 ? between(0, operand(0).high / std::exp2(operand(1).low)) : Range{};
        default: return {};
    }
}

Range Ranges::of_function(const Instruction& each, Word component, int depth) {
    const auto argument = [&](std::size_t at) { return find(each[2 + at], component, depth); };
    switch (*module_.glsl_function(each)) {
        case GlslFunction::FMin:
        case GlslFunction::NMin:
        case GlslFunction::UMin: return smaller(argument(0), argument(1));
        case GlslFunction::FMax:
        case GlslFunction::NMax:
        case GlslFunction::UMax: return larger(argument(0), argument(1));
        case GlslFunction::FClamp:
        case GlslFunction::NClamp:
        case GlslFunction::UClamp: return smaller(larger(argument(0), argument(1)), argument(2));
        case GlslFunction::Round:
        case GlslFunction::RoundEven:
        case GlslFunction::Trunc:
        case GlslFunction::Floor:
        case GlslFunction::Ceil:
            return {std::floor(argument(0).low), std::ceil(argument(0).high), argument(0).may_be_nan};
        case GlslFunction::FAbs: return {0, std::max(-argument(0).low, argument(0).high), argument(0).may_be_nan};
        case GlslFunction::Fract: return {0, 1, !is_finite(argument(0))};
        case GlslFunction::Step: return between(0, 1);
        case GlslFunction::Fma: return sum(product(argument(0), argument(1)), argument(2));
        default: return {};
    }
}

Range Ranges::of_input(Id pointer, Word component) const {
    const Instruction& source = definition(pointer);
    const Instruction* const index =
        source.op == Op::AccessChain && source.operands.size() == 2 ? module_.global(source[1]) : nullptr;
    if (index && index->op == Op::Constant) return of_input(source[0], (*index)[0]);
    const auto found = built_ins_.find(pointer);
    if (found == built_ins_.end()) return {};
    switch (static_cast<BuiltIn>(found->second)) {
        case BuiltIn::FragCoord: return component < 2 ? between(0, kMaxPixel) : Range{};
        case BuiltIn::SubgroupSize: return between(1, 128);
        default: return {};
    }
}

}  // namespace spirv
