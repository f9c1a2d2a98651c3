// SPIRV-Tools' optimizer, validator, assembler and disassembler.
#include "binding.h"
#include "scratch.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>

namespace {

spv_target_env environment_of(unsigned vulkan_minor) {
    spv_target_env environment;
    if (!spvParseTargetEnv(("vulkan1." + std::to_string(vulkan_minor)).c_str(), &environment))
        throw nb::value_error("this SPIRV-Tools does not know that Vulkan version");
    return environment;
}

spvtools::MessageConsumer errors_into(std::string& log) {
    return [&log](spv_message_level_t level, const char*, const spv_position_t&, const char* message) {
        if (level <= SPV_MSG_ERROR) log.append(message).append("\n");
    };
}

nb::tuple optimize(const nb::bytes& spirv, unsigned vulkan_minor, const std::vector<std::string>& passes) {
    const Scratch scratch;
    spvtools::Optimizer optimizer(environment_of(vulkan_minor));
    const Words input = to_words(spirv);
    Words output;
    std::string log;
    {
        nb::gil_scoped_release no_gil;
        optimizer.SetMessageConsumer(errors_into(log));
        spvtools::OptimizerOptions options;
        options.set_run_validator(false);  // HLSL is not legal SPIR-V until these passes have run
        if (!optimizer.RegisterPassesFromFlags(passes) || !optimizer.Run(input.data(), input.size(), &output, options))
            output.clear();
    }
    return nb::make_tuple(to_bytes(output), to_text(log));
}

nb::str validate(const nb::bytes& spirv, unsigned vulkan_minor, bool relaxed_layout, bool scalar_layout) {
    const Scratch scratch;
    spvtools::SpirvTools tools(environment_of(vulkan_minor));
    const Words words = to_words(spirv);
    std::string log;
    {
        nb::gil_scoped_release no_gil;
        tools.SetMessageConsumer(errors_into(log));
        spvtools::ValidatorOptions options;
        options.SetRelaxBlockLayout(relaxed_layout);
        options.SetScalarBlockLayout(scalar_layout);
        options.SetFriendlyNames(false);  // working them out takes a good part of the time
        if (!tools.Validate(words.data(), words.size(), options)) {
            log.clear();
            options.SetFriendlyNames(true);
            if (!tools.Validate(words.data(), words.size(), options) && log.empty()) log = "the module is invalid";
        }
    }
    return to_text(log);
}

nb::str disassemble(const nb::bytes& spirv) {
    spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
    const Words words = to_words(spirv);
    std::string text, log;
    bool ok;
    {
        nb::gil_scoped_release no_gil;
        tools.SetMessageConsumer(errors_into(log));
        ok = tools.Disassemble(words, &text,
                               SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT);
    }
    if (!ok) throw nb::value_error(to_text(log).c_str());
    return to_text(text);
}

nb::bytes assemble(const std::string& text, unsigned vulkan_minor) {
    spvtools::SpirvTools tools(environment_of(vulkan_minor));
    Words words;
    std::string log;
    tools.SetMessageConsumer(errors_into(log));
    if (!tools.Assemble(text, &words)) throw nb::value_error(to_text(log).c_str());
    return to_bytes(words);
}

}  // namespace

void bind_spirv_tools(nb::module_& module) {
    module.def("spirv_tools_version", [] { return spvSoftwareVersionString(); });
    module.def("optimize", optimize);
    module.def("validate", validate);
    module.def("assemble", assemble);
    module.def("disassemble", disassemble);
}
