// Removes two kinds of redundancy that SPIRV-Tools leaves, in the modules of any compiler.
#include "passes.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace spirv {
namespace {

using Marks = std::vector<bool>;  // by id

void mark_operands(const Instruction& instruction, Marks& marks) {
    for (const Operand& operand : instruction.operands)
        if (operand.is_id) marks[operand.word] = true;
}

bool reads_an_image(Op op) {
    return (op >= Op::SampledImage && op <= Op::ImageRead) || (op >= Op::Image && op <= Op::ImageQuerySamples);
}

// This reuses a load only within its block, since some drivers want each texture and sampler loaded where it is used.
void reuse_image_loads(Module& module, const Marks& is_annotated, Marks& is_spare) {
    std::map<std::tuple<Op, Id, Id, Id>, Id> firsts;
    Replacements equal;
    for (Instruction& each : module.body) {
        if (each.op == Op::Label) firsts.clear();
        if (reads_an_image(each.op)) equal.apply(each);
        const Instruction* const source = each.op == Op::Load ? module.global(each[0]) : nullptr;
        const bool loads_one = source && source->has(0, StorageClass::UniformConstant) && each.operands.size() == 1;
        if ((!loads_one && each.op != Op::SampledImage) || is_annotated[each.result] || each.is_relaxed) continue;
        const Id sampler = loads_one ? 0 : each[1];
        const auto [first, is_new] = firsts.insert({{each.op, each.type, each[0], sampler}, each.result});
        if (!is_new) {
            equal.add(each.result, first->second);
            is_spare[each.result] = true;
        }
    }
}

// For `float4(v, 1)`, compilers take `v` apart first. OpCompositeConstruct takes it as it is.
void construct_from_whole_vectors(Module& module, Marks& is_spare) {
    std::vector<const Instruction*> definitions(module.bound());
    for (const Instruction& each : module.body) definitions[each.result] = &each;
    const auto vector_with = [&](const Operand& part, Word component) {
        const Instruction* const extract = definitions[part.word];
        const bool is_it = extract && extract->op == Op::CompositeExtract && extract->operands.size() == 2;
        return is_it && (*extract)[1] == component ? (*extract)[0] : 0;
    };
    for (Instruction& each : module.body) {
        if (each.op != Op::CompositeConstruct || module[each.type].op != Op::TypeVector) continue;
        std::vector<Operand>& parts = each.operands;
        for (auto part = parts.begin(); part != parts.end(); ++part) {
            const Id vector = vector_with(*part, 0);
            if (!vector) continue;
            const Instruction& type = module[(definitions[vector] ? *definitions[vector] : module[vector]).type];
            Word size = 1;
            while (part + size != parts.end() && vector_with(part[size], size) == vector) size++;
            if (type.op != Op::TypeVector || size != type[1] || size == parts.size()) continue;
            for (Word component = 0; component < size; component++) is_spare[part[component].word] = true;
            *part = id(vector);
            parts.erase(part + 1, part + size);
        }
    }
}

}  // namespace

void polish(Module& module) {
    Marks is_used(module.bound()), is_spare(module.bound());
    for (const Instruction& each : module.declarations) mark_operands(each, is_used);
    reuse_image_loads(module, is_used, is_spare);
    construct_from_whole_vectors(module, is_spare);
    for (const Instruction& each : module.body) mark_operands(each, is_used);
    const auto goes = [&](const Instruction& each) { return is_spare[each.result] && !is_used[each.result]; };
    module.body.erase(std::remove_if(module.body.begin(), module.body.end(), goes), module.body.end());
}

}  // namespace spirv
