// glslang's GLSL front end. Only its public API is used: from version 14 on, no other is installed.
#include "binding.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <nanobind/stl/string.h>

#include <map>
#include <utility>

namespace {

constexpr int kDialectVersion = 100;

EShLanguage language_of(const std::string& stage) {
    static const std::map<std::string, EShLanguage> languages = {
        {"vertex", EShLangVertex},     {"hull", EShLangTessControl}, {"domain", EShLangTessEvaluation},
        {"geometry", EShLangGeometry}, {"pixel", EShLangFragment},   {"compute", EShLangCompute},
    };
    const auto found = languages.find(stage);
    if (found == languages.end()) throw nb::value_error(("glslang has no stage " + stage).c_str());
    return found->second;
}

void set_target(glslang::TShader& shader, unsigned vulkan_minor) {
    static const std::pair<glslang::EShTargetClientVersion, glslang::EShTargetLanguageVersion> targets[] = {
        {glslang::EShTargetVulkan_1_0, glslang::EShTargetSpv_1_0},
        {glslang::EShTargetVulkan_1_1, glslang::EShTargetSpv_1_3},
        {glslang::EShTargetVulkan_1_2, glslang::EShTargetSpv_1_5},
        {glslang::EShTargetVulkan_1_3, glslang::EShTargetSpv_1_6},
    };
    const auto [client, spirv] = targets[vulkan_minor < 3 ? vulkan_minor : 3];  // Vulkan 1.4 keeps SPIR-V 1.6
    shader.setEnvInput(glslang::EShSourceGlsl, shader.getStage(), glslang::EShClientVulkan, kDialectVersion);
    shader.setEnvClient(glslang::EShClientVulkan, client);
    shader.setEnvTarget(glslang::EShTargetSpv, spirv);
}

nb::tuple compile(const std::string& source, const std::string& stage, unsigned vulkan_minor, bool lines) {
    const EShLanguage language = language_of(stage);
    const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules | EShMsgSuppressWarnings);
    Words words;
    std::string log;
    {
        nb::gil_scoped_release no_gil;
        const char* text = source.data();
        const int size = static_cast<int>(source.size());
        const char* name = "";
        glslang::TShader shader(language);
        shader.setStringsWithLengthsAndNames(&text, &size, &name, 1);
        set_target(shader, vulkan_minor);
        glslang::TProgram program;  // declared second: it must go before its shader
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
