// The cooker's own passes, from spirv/.
#include "spirv/passes.h"

#include "binding.h"
#include "scratch.h"

namespace {

// Nothing for a module that the pass cannot take.
template <class Pass>
nb::bytes after(const nb::bytes& spirv, Pass pass) {
    const Scratch scratch;
    Words words = to_words(spirv);
    try {
        nb::gil_scoped_release no_gil;
        spirv::Module module(words);
        pass(module);
        words = module.to_words();
    } catch (const std::out_of_range&) {  // spirv::Unsupported is one
        words.clear();
    }
    return to_bytes(words);
}

nb::tuple flatten(const nb::bytes& spirv) {
    bool has_more = false;
    const nb::bytes flat = after(spirv, [&](spirv::Module& module) {
        spirv::flatten(module);
        has_more = spirv::has_variables_or_unrolling(module);
    });
    return nb::make_tuple(flat, has_more);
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
    module.def("define_arithmetic", define_arithmetic);
    module.def("polish", [](const nb::bytes& spirv) { return after(spirv, spirv::polish); });
}
