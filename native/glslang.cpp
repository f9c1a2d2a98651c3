// glslang's HLSL preprocessor and front end. Only its public API is used: from version 14 on, no other is installed.
#include "binding.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include <deque>
#include <exception>
#include <map>
#include <optional>

namespace {

constexpr int kDialectVersion = 100;
constexpr int kHlslRules = EShMsgSpvRules | EShMsgVulkanRules | EShMsgReadHlsl | EShMsgHlslOffsets;

// Answers each #include by calling Python.
class Includer final : public glslang::TShader::Includer {
public:
    explicit Includer(nb::handle resolve) : resolve_(resolve) {}

    IncludeResult* includeLocal(const char* name, const char*, size_t depth) override {
        IncludeResult* found = include(name, false, depth);
        local_search_failed_ = !found;
        return found;
    }

    // glslang tries this too when a quoted include fails, but the callback has searched everywhere already.
    IncludeResult* includeSystem(const char* name, const char*, size_t depth) override {
        return std::exchange(local_search_failed_, false) ? nullptr : include(name, true, depth);
    }

    void releaseInclude(IncludeResult* result) override { delete result; }

    void rethrow() const {
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    using File = std::pair<std::string, std::string>;  // its name and its text

    IncludeResult* include(const char* name, bool angled, size_t depth) {
        if (failure_) return nullptr;
        nb::gil_scoped_acquire gil;
        try {
            auto file = nb::cast<std::optional<File>>(resolve_(to_text(name), angled, depth));
            if (!file) return nullptr;
            const File& kept = files_.emplace_back(std::move(*file));
            return new IncludeResult(kept.first, kept.second.data(), kept.second.size(), nullptr);
        } catch (...) {
            failure_ = std::current_exception();  // glslang is built without exceptions
            return nullptr;
        }
    }

    nb::handle resolve_;
    std::deque<File> files_;
    std::exception_ptr failure_;
    bool local_search_failed_ = false;
};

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

nb::tuple preprocess(const std::string& source, const std::string& name, const std::string& stage,
                     unsigned vulkan_minor, nb::handle resolve) {
    const EShLanguage language = language_of(stage);
    Includer includer(resolve);
    std::string text, log;
    bool ok;
    {
        nb::gil_scoped_release no_gil;
        HlslInput input(source, name, language, vulkan_minor);
        glslang::TShader& shader = input.shader;
        ok = shader.preprocess(GetDefaultResources(), kDialectVersion, ENoProfile, false, false,
                               static_cast<EShMessages>(kHlslRules), &text, includer);
        log = shader.getInfoLog();
    }
    includer.rethrow();
    return nb::make_tuple(ok, to_text(text), to_text(log));
}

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
    module.def("preprocess", preprocess);
    module.def("compile", compile);
}
