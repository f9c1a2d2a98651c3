// Makes the cooker's own passes, from spirv/, callable from Python.
#include "spirv/passes.h"

#include "binding.h"
#include "scratch.h"

#include <algorithm>

namespace {

// Returns the module after the pass, or no bytes if the pass cannot take it.
template <class Pass>
nb::bytes after(const nb::bytes& spirv, Pass pass, bool renumbers = false) {
    const Scratch scratch;
    Words words = to_words(spirv);
    try {
        nb::gil_scoped_release no_gil;
        spirv::Module module(words);
        pass(module);
        words = module.to_words(renumbers);
    } catch (const std::out_of_range&) {  // spirv::Unsupported is one
        words.clear();
    }
    return to_bytes(words);
}

bool has_variables(const spirv::Module& module) {
    const auto is_own = [](const spirv::Instruction& each) {
        return each.op == spirv::Op::Variable &&
               (each.has(0, spirv::StorageClass::Function) || each.has(0, spirv::StorageClass::Private));
    };
    return std::any_of(module.body.begin(), module.body.end(), is_own) ||
           std::any_of(module.declarations.begin(), module.declarations.end(), is_own);
}

nb::tuple flatten(const nb::bytes& spirv, bool guards_edges, bool is_all_precise) {
    bool keeps_variables = false;
    const auto passes = [&](spirv::Module& module) {
        spirv::flatten(module);
        spirv::guard_arithmetic(module, guards_edges);
        spirv::spread_precise(module, is_all_precise);
        spirv::simplify(module);
        spirv::remove_unused_declarations(module);
        keeps_variables = has_variables(module);
    };
    const nb::bytes flat = after(spirv, passes, true);
    return nb::make_tuple(flat, keeps_variables);
}

nb::tuple simplify(const nb::bytes& spirv) {
    bool has_more = false;
    const auto passes = [&](spirv::Module& module) {
        has_more = spirv::simplify(module);
        spirv::polish(module);
        spirv::remove_unused_declarations(module);
    };
    const nb::bytes simple = after(spirv, passes, true);
    return nb::make_tuple(simple, has_more);
}

nb::bytes define_arithmetic(const nb::bytes& spirv, bool guards_edges, bool is_all_precise) {
    return after(spirv, [&](spirv::Module& module) {
        spirv::guard_arithmetic(module, guards_edges);
        spirv::spread_precise(module, is_all_precise);
    });
}

}  // namespace

void bind_passes(nb::module_& module) {
    module.def("flatten", flatten);
    module.def("simplify", simplify);
    module.def("define_arithmetic", define_arithmetic);
    module.def("polish", [](const nb::bytes& spirv) { return after(spirv, spirv::polish); });
}
