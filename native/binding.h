// What the parts of the binding share.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace nb = nanobind;

using Words = std::vector<std::uint32_t>;

inline Words to_words(const nb::bytes& bytes) {
    Words words(bytes.size() / sizeof(std::uint32_t));
    if (!words.empty()) std::memcpy(words.data(), bytes.data(), words.size() * sizeof(std::uint32_t));
    return words;
}

inline nb::bytes to_bytes(const Words& words) { return nb::bytes(words.data(), words.size() * sizeof(std::uint32_t)); }

// A message can quote half of a UTF-8 sequence, which a strict conversion would refuse.
inline nb::str to_text(std::string_view text) {
    return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

void bind_chunks(nb::module_& module);
void bind_compact(nb::module_& module);
void bind_glslang(nb::module_& module);
void bind_instructions(nb::module_& module);
void bind_passes(nb::module_& module);
void bind_processes(nb::module_& module);
void bind_spirv_tools(nb::module_& module);
