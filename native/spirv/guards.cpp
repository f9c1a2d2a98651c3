// SPIR-V leaves some edge cases of arithmetic undefined, which Direct3D defines. These guards give Direct3D's results.
// They go in before the optimizer, which would fold such a case to anything, and use only what it can fold.
#include "passes.h"
#include "ranges.h"

#include <cmath>
#include <cstring>

namespace spirv {
namespace {

class Guards {
public:
    Guards(Module& module, bool guards_edges) : module_(module), ranges_(module), guards_edges_(guards_edges) {}

    std::vector<Instruction> run() {
        code_.reserve(module_.body.size());
        for (const Instruction& each : module_.body) {
            original_ = &each;
            if (const Id value = guarded(each)) {
                if (code_.empty() || code_.back().result != value) emit(Op::CopyObject, each.type, {value});
                code_.back().result = each.result;
            } else {
                code_.push_back(each);
            }
        }
        return std::move(code_);
    }

private:
    // Writes what takes the place of an instruction, and returns its result. Returns 0 if it can stay.
    Id guarded(const Instruction& each) {
        if (const std::optional<GlslFunction> function = module_.glsl_function(each)) {
            if (*function == GlslFunction::FMin || *function == GlslFunction::FMax)
                return extreme(*function, each[2], each[3]);
            return guards_edges_ ? guarded_function(*function, each) : 0;
        }
        if (!guards_edges_) return 0;
        if (each.op == Op::ConvertFToU || each.op == Op::ConvertFToS) return to_integer(each);
        return each.op == Op::UDiv || each.op == Op::UMod ? divided(each) : 0;
    }

    Id guarded_function(GlslFunction function, const Instruction& each) {
        switch (function) {
            case GlslFunction::FClamp:
            case GlslFunction::NClamp:
            case GlslFunction::SClamp:
            case GlslFunction::UClamp: return clamped(function, each[2], each[3], each[4]);
            case GlslFunction::SmoothStep: return smooth_step(each[2], each[3], each[4]);
            case GlslFunction::PackHalf2x16: return packed_toward_zero(each[2]);
            case GlslFunction::Frexp:
            case GlslFunction::FrexpStruct: return split(function, each);
            default: return 0;
        }
    }

    // The optimizer folds FMin and FMax to the second operand where either is a NaN. It leaves NMin and NMax alone.
    Id extreme(GlslFunction function, Id first, Id second) {
        if (!ranges_.of(second).may_be_nan) return call(function, original_->type, {first, second});
        if (!ranges_.of(first).may_be_nan) return call(function, original_->type, {second, first});
        return call(function == GlslFunction::FMin ? GlslFunction::NMin : GlslFunction::NMax, original_->type,
                    {first, second});
    }

    // A float that is out of range gives the nearest integer, and a NaN gives 0.
    Id to_integer(const Instruction& each) {
        const bool is_signed = each.op == Op::ConvertFToS;
        const double least = is_signed ? -std::exp2(31) : 0, limit = std::exp2(is_signed ? 31 : 32);
        const Range range = ranges_.of(each[0]);
        if (width_of(each.type) != 32 || range.is_within(least - 0.5, limit - 1)) return 0;

        Id value = each[0], type = ranges_.type_of(value);
        if (width_of(type) < 32) {
            type = shaped_like(type, module_.intern(Op::TypeFloat, 0, {literal(32)}));
            value = emit(Op::FConvert, type, {value});
        }
        const double most = width_of(type) == 32 ? std::nextafter(static_cast<float>(limit), 0.0f) : limit - 1;
        const Id inside = call(GlslFunction::FClamp, type, {value, number(type, least), number(type, most)});
        Id result = emit(each.op, each.type, {inside});
        if (range.high >= limit && most < limit - 1)
            result = select(compare(Op::FOrdGreaterThanEqual, type, value, number(type, limit)),
                            number(each.type, limit - 1), result);
        if (range.may_be_nan && is_signed)
            result = select(compare(Op::FUnordNotEqual, type, value, value), number(each.type, 0), result);
        return result;
    }

    // Both the quotient and the remainder of a division by zero have all bits set.
    Id divided(const Instruction& each) {
        if (ranges_.of(each[1]).low >= 1) return 0;
        const Id is_zero = compare(Op::IEqual, each.type, each[1], number(each.type, 0));
        const Id divisor = call(GlslFunction::UMax, each.type, {each[1], number(each.type, 1)});
        return select(is_zero, number(each.type, -1), emit(each.op, each.type, {each[0], divisor}));
    }

    // Where the bounds are the wrong way round, the upper one wins.
    Id clamped(GlslFunction function, Id value, Id low, Id high) {
        const Id type = original_->type;
        const bool is_signed = function == GlslFunction::SClamp;
        if (are_in_order(low, high, is_signed, false) && (!is_signed || width_of(type) == 32)) return 0;
        if (is_signed) return call(GlslFunction::SMin, type, {call(GlslFunction::SMax, type, {value, low}), high});
        if (function == GlslFunction::UClamp)
            return call(GlslFunction::UMin, type, {call(GlslFunction::UMax, type, {value, low}), high});
        const Id raised = extreme(GlslFunction::FMax, value, low);
        return call(ranges_.of(high).may_be_nan ? GlslFunction::NMin : GlslFunction::FMin, type, {raised, high});
    }

    Id smooth_step(Id low, Id high, Id value) {
        const Id type = original_->type;
        if (are_in_order(low, high, false, true) && !ranges_.of(value).may_be_nan) return 0;
        const Id offset = emit(Op::FSub, type, {value, low}), span = emit(Op::FSub, type, {high, low});
        const Id ratio = emit(Op::FDiv, type, {offset, span});
        const Id t = call(GlslFunction::FClamp, type, {ratio, number(type, 0), number(type, 1)});
        const Id slope = emit(Op::FSub, type, {number(type, 3), emit(Op::FMul, type, {t, number(type, 2)})});
        const Id smooth = emit(Op::FMul, type, {emit(Op::FMul, type, {t, t}), slope});
        if (!look_alike(low, high)) return smooth;
        // A driver that sees a division by zero coming may fold it to anything.
        const Id step = select(compare(Op::FOrdGreaterThan, type, value, high), number(type, 1), number(type, 0));
        return select(compare(Op::FOrdEqual, type, low, high), step, smooth);
    }

    bool look_alike(Id first, Id second) const {
        const Instruction &one = ranges_.definition(first), &other = ranges_.definition(second);
        return first == second || (one.op == other.op && one.op == Op::Load && one.operands == other.operands);
    }

    // A driver may round either way. Where it has rounded away from zero, the half before that one is right.
    Id packed_toward_zero(Id pair) {
        const Id word = original_->type, type = ranges_.type_of(pair), scalar = module_.scalar_of(type).result;
        Id packed = call(GlslFunction::PackHalf2x16, word, {pair});
        // The signs go while the halves are packed. NVIDIA's driver takes a plain round trip for the value itself.
        const Id magnitudes = emit(Op::BitwiseAnd, word, {packed, number(word, 0x7FFF7FFF)});
        const Id rounded = call(GlslFunction::UnpackHalf2x16, type, {magnitudes});
        const Id exact = call(GlslFunction::FAbs, type, {pair});
        for (Word half = 0; half < 2; half++) {
            if (ranges_.of(pair, half).is_within(0, 0)) continue;
            const Id found = extract(scalar, rounded, half), wanted = extract(scalar, exact, half);
            const Id is_larger = compare(Op::FOrdGreaterThan, scalar, found, wanted);
            packed = select(is_larger, emit(Op::ISub, word, {packed, number(word, 1 << 16 * half)}), packed);
        }
        return packed;
    }

    // DXIL takes a float's bits apart, and drops its sign.
    Id split(GlslFunction function, const Instruction& each) {
        const Id value = each[2], type = ranges_.type_of(value);
        const Id integer =
            function == GlslFunction::Frexp ? module_[ranges_.type_of(each[3])][1] : module_.part_type(each.type, 1);
        if (width_of(type) != 32 || width_of(integer) != 32) return 0;
        const auto with = [&](Op op, Id first, Word second) {
            return emit(op, integer, {first, number(integer, second)});
        };
        const Id bits = emit(Op::Bitcast, integer, {value});
        const Id is_nonzero = compare(Op::FUnordNotEqual, type, value, number(type, 0));
        const Id biased = with(Op::ShiftRightLogical, with(Op::BitwiseAnd, bits, 0x7F800000), 23);
        const Id exponent = emit(Op::Select, integer, {is_nonzero, with(Op::ISub, biased, 126), number(integer, 0)});
        if (function == GlslFunction::Frexp) code_.push_back({Op::Store, 0, 0, {id(each[3]), id(exponent)}});
        const Id fraction =
            emit(Op::Bitcast, type, {with(Op::BitwiseOr, with(Op::BitwiseAnd, bits, 0x007FFFFF), 0x3F000000)});
        const Id mantissa = emit(Op::Select, type, {is_nonzero, fraction, number(type, 0)});
        return function == GlslFunction::Frexp ? mantissa
                                               : emit(Op::CompositeConstruct, each.type, {mantissa, exponent});
    }

    bool are_in_order(Id low, Id high, bool is_signed, bool must_differ) {
        for (Word component = 0; component < module_.count_components(original_->type); component++) {
            Range first = ranges_.of(low, component), second = ranges_.of(high, component);
            if (is_signed) first = first.as_signed(), second = second.as_signed();
            if (first.may_be_nan || second.may_be_nan || first.high > second.low) return false;
            if (must_differ && first.high == second.low) return false;
        }
        return true;
    }

    Word width_of(Id type) const { return module_.scalar_of(type)[0]; }

    Id shaped_like(Id type, Id scalar) {
        const Word size = module_.count_components(type);
        return size == 1 ? scalar : module_.intern(Op::TypeVector, 0, {id(scalar), literal(size)});
    }

    // Returns a constant whose components are all this whole number.
    Id number(Id type, double value) {
        const Instruction& scalar = module_.scalar_of(type);
        std::uint64_t bits = static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
        const float single = static_cast<float>(value);
        Word single_bits = 0;
        std::memcpy(&single_bits, &single, sizeof single);
        if (scalar.op == Op::TypeInt) {
            if (scalar[0] < 32 && !scalar[1]) bits &= (1u << scalar[0]) - 1;
        } else if (scalar[0] == 64) {
            std::memcpy(&bits, &value, sizeof bits);
        } else {  // a half is asked for only from 0 to 3, and differs from a float in the bias of its exponent
            bits = scalar[0] == 32 || !single_bits ? single_bits : (single_bits >> 13) - ((127 - 15) << 10);
        }
        std::vector<Operand> words = {literal(bits)};
        if (scalar[0] == 64) words.push_back(literal(bits >> 32));
        const Id one = module_.intern(Op::Constant, scalar.result, std::move(words));
        const Word size = module_.count_components(type);
        return size == 1 ? one : module_.intern(Op::ConstantComposite, type, std::vector<Operand>(size, id(one)));
    }

    Id compare(Op op, Id type, Id first, Id second) {
        const Id result = emit(op, shaped_like(type, module_.intern(Op::TypeBool, 0)), {first, second});
        code_.back().is_relaxed = false;
        return result;
    }

    Id select(Id condition, Id first, Id second) {
        return emit(Op::Select, original_->type, {condition, first, second});
    }

    Id extract(Id type, Id vector, Word component) {
        const Id result = emit(Op::CompositeExtract, type, {vector});
        code_.back().operands.push_back(literal(component));
        return result;
    }

    Id call(GlslFunction function, Id type, std::initializer_list<Id> arguments) {
        const Id result = emit(Op::ExtInst, type, arguments);
        code_.back().operands.insert(code_.back().operands.begin(), {id(module_.import_glsl()), literal(function)});
        return result;
    }

    // The bounds of a conversion need all 32 bits, so only what replaces a function stays relaxed.
    Id emit(Op op, Id type, std::initializer_list<Id> operands) {
        Instruction made{op, type, module_.new_id()};
        for (const Id each : operands) made.operands.push_back(id(each));
        made.is_precise = original_->is_precise;
        made.is_relaxed = original_->is_relaxed && original_->op == Op::ExtInst && type == original_->type;
        return code_.emplace_back(std::move(made)).result;
    }

    Module& module_;
    Ranges ranges_;
    const bool guards_edges_;
    const Instruction* original_ = nullptr;
    std::vector<Instruction> code_;
};

}  // namespace

void guard_arithmetic(Module& module, bool guards_edges) { module.body = Guards(module, guards_edges).run(); }

}  // namespace spirv
