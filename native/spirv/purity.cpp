#include "purity.h"

#include <algorithm>

namespace spirv {
namespace {

bool only_computes(const Instruction& each) {
    return each.op == Op::AccessChain || each.op == Op::CopyLogical ||
           each.is_among(Op::VectorExtractDynamic, Op::Transpose) || each.is_among(Op::ConvertFToU, Op::BitCount) ||
           each.is_among(Op::SDot, Op::SUDotAccSat);
}

}  // namespace

Purity::Purity(const Module& module, const Blocks& blocks) : is_constant_(module.bound()), is_pointer_(module.bound()) {
    std::vector<bool> is_block(module.bound()), changes(module.bound());
    for (const Instruction& each : module.declarations) {
        if (each.op == Op::Decorate) {
            const bool is_helper = each.has(1, Decoration::BuiltIn) && each.has(2, BuiltIn::HelperInvocation);
            if (is_helper || each.has(1, Decoration::Volatile)) changes[each[0]] = true;
            if (each.has(1, Decoration::Block)) is_block[each[0]] = true;
        } else if (each.op == Op::TypeArray || each.op == Op::TypeRuntimeArray) {
            is_block[each.result] = is_block[each[0]];
        } else if (each.op == Op::TypePointer) {
            is_pointer_[each.result] = true;
        } else if (each.op == Op::Variable) {
            // Up to SPIR-V 1.3 a storage buffer is a Uniform too, but no Block.
            const bool is_cbuffer = each.has(0, StorageClass::Uniform) && is_block[module[each.type][1]];
            const bool is_given = each.has(0, StorageClass::Input) || each.has(0, StorageClass::PushConstant);
            is_constant_[each.result] = (is_cbuffer || is_given) && !changes[each.result];
            is_pointer_[each.result] = true;
        }
    }
    for (const Block& block : blocks) {
        for (const Instruction& each : block.code) {
            if (is_pointer_[each.type]) is_pointer_[each.result] = true;
            if (each.op == Op::AccessChain) is_constant_[each.result] = is_constant_[each[0]];
        }
    }
}

bool Purity::holds_for(const Instruction& each) const {
    if (each.op == Op::Load) return each.operands.size() == 1 && is_constant_[each[0]];
    if (each.op == Op::ExtInst)  // such as Modf, which stores through its pointer
        return std::none_of(each.operands.begin(), each.operands.end(),
                            [&](const Operand& operand) { return operand.is_id && is_pointer_[operand.word]; });
    return only_computes(each);
}

bool has_no_effect(const Module& module, const Instruction& each) {
    switch (each.op) {
        case Op::Load: return !each.has_flag(1, MemoryAccess::Volatile);
        case Op::ExtInst: {
            const std::optional<GlslFunction> function = module.glsl_function(each);
            return function && function != GlslFunction::Modf && function != GlslFunction::Frexp;
        }
        case Op::Undef:
        case Op::Variable:
        case Op::ImageTexelPointer:
        case Op::InBoundsAccessChain:
        case Op::ArrayLength:
        case Op::Phi:
        case Op::ImageSparseRead: return true;
        default:
            return only_computes(each) || each.is_among(Op::SampledImage, Op::ImageRead) ||
                   each.is_among(Op::Image, Op::ImageQuerySamples) || each.is_among(Op::DPdx, Op::FwidthCoarse) ||
                   each.is_among(Op::ImageSparseSampleImplicitLod, Op::ImageSparseTexelsResident);
    }
}

}  // namespace spirv
