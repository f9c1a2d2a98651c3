// SPIRV-Tools pays much for each instruction in each pass, and much of what glslang writes is calls, loads and stores
// that mean nothing once they are inlined. These steps remove them at a small part of that price. They compute no
// value and decide no branch, so the guards and `precise` still see all the arithmetic of the source.
#include "passes.h"

#include <algorithm>

namespace spirv {
namespace {

void check_support(const Module& module) {
    int entry_points = 0;
    for (const Instruction& each : module.declarations) {
        entry_points += each.op == Op::EntryPoint;
        if (each.op == Op::ExtInstImport && text_of(each) != "GLSL.std.450")
            throw Unsupported("it has debug information, or other extended instructions");
        if (each.op == Op::Decorate && !module.global(each[0])) throw Unsupported("a value is decorated");
        if (each.op == Op::TypePointer && module[each[1]].op == Op::TypePointer)
            throw Unsupported("a variable holds a pointer");
    }
    if (entry_points != 1) throw Unsupported("it has no single entry point");
    for (const Instruction& each : module.body)
        if (each.op == Op::Phi || each.op == Op::Line) throw Unsupported("it has phis or lines");
}

Instruction entry_function(const Module& module) {
    const auto entry = std::find_if(module.declarations.begin(), module.declarations.end(),
                                    [](const Instruction& each) { return each.op == Op::EntryPoint; });
    for (const Instruction& each : module.body)
        if (each.result == (*entry)[1]) return each;
    throw Unsupported("its entry point is missing");
}

}  // namespace

void flatten(Module& module) {
    check_support(module);
    const Instruction function = entry_function(module);
    Blocks blocks = inline_calls(module, function.result);
    const Flow flow(blocks);
    promote_variables(module, blocks, flow);
    reuse_values(module, blocks, flow);
    module.body = {function};
    put_blocks(module, std::move(blocks));
}

}  // namespace spirv
