// glslang's HLSL front end. Only its public API is used: from version 14 on, no other is installed.
#include "binding.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <nanobind/stl/string.h>

#include <map>
#include <utility>

namespace {

constexpr int kDialectVersion = 100;
constexpr int kHlslRules = EShMsgSpvRules | EShMsgVulkanRules | EShMsgReadHlsl | EShMsgHlslOffsets;

EShLanguage language_of(const std::string& stage) {
    static const std::map<std::string, EShLanguage> languages = {
        {"vertex", EShLangVertex},     {"hull", EShLangTessControl}, {"domain", EShLangTessEvaluation},
        {"geometry", EShLangGeometry}, {"pixel", EShLangFragment},   {"compute", EShLangCompute},
    };
    const auto found = languages.find(stage);
    if (found == languages.end()) throw nb::value_error(("glslang has no HLSL stage " + stage).c_str());
    return found->second;
}

// A TShader that reads one HLSL string for Vulkan, with the three values that glslang keeps pointers to.
class HlslInput {
public:
    glslang::TShader shader;

    HlslInput(const std::string& source, const std::string& name, EShLanguage language, unsigned vulkan_minor)
        : shader(language), text_(source.data()), size_(static_cast<int>(source.size())), name_(name.c_str()) {
        static const std::pair<glslang::EShTargetClientVersion, glslang::EShTargetLanguageVersion> targets[] = {
            {glslang::EShTargetVulkan_1_0, glslang::EShTargetSpv_1_0},
            {glslang::EShTargetVulkan_1_1, glslang::EShTargetSpv_1_3},
            {glslang::EShTargetVulkan_1_2, glslang::EShTargetSpv_1_5},
            {glslang::EShTargetVulkan_1_3, glslang::EShTargetSpv_1_6},
        };
        const auto [client, spirv] = targets[vulkan_minor < 3 ? vulkan_minor : 3];  // Vulkan 1.4 keeps SPIR-V 1.6
        shader.setStringsWithLengthsAndNames(&text_, &size_, &name_, 1);
        shader.setEnvInput(glslang::EShSourceHlsl, language, glslang::EShClientVulkan, kDialectVersion);
        shader.setEnvClient(glslang::EShClientVulkan, client);
        shader.setEnvTarget(glslang::EShTargetSpv, spirv);
    }

private:
    const char* text_;
    int size_;
    const char* name_;
};

nb::tuple compile(const std::string& source, const std::string& name, const std::string& stage,
                  const std::string& entry, unsigned vulkan_minor, bool lines) {
    const EShLanguage language = language_of(stage);
    const auto rules = static_cast<EShMessages>(kHlslRules);
    Words words;
    std::string log;
    {
        nb::gil_scoped_release no_gil;
        HlslInput input(source, name, language, vulkan_minor);
        glslang::TShader& shader = input.shader;
        shader.setEntryPoint(entry.c_str());
        shader.setEnvTargetHlslFunctionality1();  // semantics reach the SPIR-V
        glslang::TProgram program;                // declared second: it must go before its shader
        bool ok = shader.parse(GetDefaultResources(), kDialectVersion, false, rules);
        log = shader.getInfoLog();
        if (ok) {
            program.addShader(&shader);
            ok = program.link(rules);
            log += program.getInfoLog();
        }
        if (ok) {
            glslang::SpvOptions options;
            options.generateDebugInfo = lines;
            options.disableOptimizer = true;
            spv::SpvBuildLogger logger;
            glslang::GlslangToSpv(*program.getIntermediate(language), words, &logger, &options);
            log += logger.getAllMessages();
        }
    }
    return nb::make_tuple(to_bytes(words), to_text(log));
}

std::string version() {
    const glslang::Version v = glslang::GetVersion();
    return std::to_string(v.major) + "." + std::to_string(v.minor) + "." + std::to_string(v.patch);
}

}  // namespace

void bind_glslang(nb::module_& module) {
    glslang::InitializeProcess();
    module.def("glslang_version", version);
    module.def("compile", compile);
}
