// Cuts preprocessed HLSL into its top-level declarations by their brackets alone, and those into tokens.
// See cooker/hlsl/chunks.py.
#include "binding.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace {

constexpr std::size_t kNever = std::string_view::npos;

bool is_in_word(char letter) {
    const char lower = static_cast<char>(letter | ' ');
    return (lower >= 'a' && lower <= 'z') || (letter >= '0' && letter <= '9') || letter == '_' || (letter & 0x80);
}

bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

using Letters = std::array<bool, 256>;

constexpr Letters letters(std::string_view listed) {
    Letters set{};
    for (const char letter : listed) set[static_cast<unsigned char>(letter)] = true;
    return set;
}

// The search for a closing bracket needs to look at no other character.
constexpr Letters kStops = letters("{}()#\"'");

// Each function takes a position, and returns the position after what starts there, or kNever if that does not end.
class Cutter {
public:
    explicit Cutter(std::string_view text) : text_(text) {}

    std::size_t spaces(std::size_t at) const {
        while (is_space((*this)[at])) at++;
        return at;
    }

    // A declaration whose end cannot be found takes the rest of the text along.
    std::size_t chunk(std::size_t start) const {
        if ((*this)[start] == '#') return line(start);
        // A function or a cbuffer ends with its braces. A struct or an initializer goes on, up to the semicolon.
        std::size_t at = template_parameters(start);
        bool goes_on = defines_a_type(at);
        while (at < text_.size() && text_[at] != ';' && text_[at] != '}') {
            goes_on |= is_assignment(at);
            if (text_[at] == '{' && !goes_on) return with_semicolon(brackets(at, '{', '}'));
            if (text_[at] == '{')
                at = brackets(at, '{', '}');
            else
                at = text_[at] == '(' && !goes_on ? brackets(at, '(', ')') : atom(at);
        }
        return (*this)[at] == ';' ? at + 1 : text_.size();
    }

    // For ASCII text, it does what the pattern `TOKEN` does.
    std::size_t token(std::size_t at) const {
        const char letter = text_[at], next = (*this)[at + 1];
        if (is_digit(letter) || (letter == '.' && is_digit(next))) return number(at);
        if (is_in_word(letter)) {
            while (is_in_word((*this)[at])) at++;
            return at;
        }
        if (letter == '"' || letter == '\'') return atom(at);
        if (letter == '.') return at + (text_.substr(at, 3) == "..." ? 3 : 1);
        static constexpr Letters doubled = letters(":+-&|"), operators = letters("-+*/%&|^<>=!");
        if ((next == letter && doubled[letter]) || (letter == '-' && next == '>')) return at + 2;
        at += next == letter && (letter == '<' || letter == '>') ? 2 : 1;
        return at + (operators[letter] && (*this)[at] == '=');
    }

private:
    char operator[](std::size_t at) const { return at < text_.size() ? text_[at] : '\0'; }

    std::size_t line(std::size_t at) const { return std::min(text_.find('\n', at), text_.size()); }

    std::size_t number(std::size_t at) const {
        while (true) {
            const char letter = (*this)[at], lower = static_cast<char>(letter | ' '), next = (*this)[at + 1];
            if ((lower == 'e' || lower == 'p') && (next == '+' || next == '-'))
                at += 2;
            else if (letter == '#' && text_.substr(at, 4) == "#INF")
                at += 4;
            else if (letter == '.' || is_in_word(letter))
                at++;
            else
                return at;
        }
    }

    // Skips a template's parameters, among which a default is no initializer, and `class T` defines no type.
    std::size_t template_parameters(std::size_t start) const {
        constexpr std::string_view keyword = "template";
        if (text_.substr(start, keyword.size()) != keyword) return start;
        std::size_t at = spaces(start + keyword.size());
        if ((*this)[at] != '<') return start;
        for (int depth = 0; at < text_.size() && text_[at] != ';' && text_[at] != '{';) {
            const std::string_view two = text_.substr(at, 2);
            if (two == "<<" || two == "<=" || two == ">=") {
                at += 2;
                continue;
            }
            depth += (text_[at] == '<') - (text_[at] == '>');
            at = text_[at] == '(' ? brackets(at, '(', ')') : atom(at);
            if (depth == 0 && at != kNever) return at;
        }
        return start;
    }

    // An `=` starts no initializer if it is in an operator's name, or in a comparison in a template's arguments.
    bool is_assignment(std::size_t at) const {
        constexpr std::string_view operators = "=<>!+-*/%&|^";
        return text_[at] == '=' && (*this)[at + 1] != '=' && operators.find((*this)[at - 1]) == kNever;
    }

    bool defines_a_type(std::size_t at) const {
        while (at < text_.size() && text_[at] != ';' && text_[at] != '{' && text_[at] != '(') {
            const std::size_t start = at;
            while (is_in_word((*this)[at])) at++;
            const std::string_view word = text_.substr(start, at - start);
            if (word == "struct" || word == "class" || word == "interface" || word == "enum") return true;
            at += word.empty();
        }
        return false;
    }

    // Skips one character, or else a whole string, character literal or directive, since those may hold any bracket.
    std::size_t atom(std::size_t at) const {
        const char letter = text_[at], before = (*this)[at - 1];
        if (letter == '#' && before != '.' && !is_in_word(before)) return line(at);
        if (letter == '"' && before != '\\') {
            for (std::size_t end = at + 1; end < text_.size() && text_[end] != '\n'; end++) {
                if (text_[end] == '"') return end + 1;
                end += text_[end] == '\\' && (*this)[end + 1] != '\n';
            }
        }
        if (letter == '\'') {
            const std::size_t inside = at + 1 + ((*this)[at + 1] == '\\');
            const bool is_one = (*this)[inside] != '\n' && (*this)[at + 1] != '\'';
            if (is_one && (*this)[inside + 1] == '\'') return inside + 2;
        }
        return at + 1;
    }

    std::size_t brackets(std::size_t at, char opener, char closer) const {
        for (std::size_t depth = 0; at < text_.size(); at = atom(at)) {
            while (at + 1 < text_.size() && !kStops[static_cast<unsigned char>(text_[at])]) at++;
            depth += text_[at] == opener;
            if (text_[at] == closer && --depth == 0) return at + 1;
        }
        return kNever;
    }

    // Takes along a semicolon that follows the closing brace, since a sampler with states needs it.
    std::size_t with_semicolon(std::size_t end) const {
        if (end == kNever) return text_.size();
        std::size_t at = spaces(end);
        while (text_.substr(at, 5) == "#line") at = spaces(line(at));
        return (*this)[at] == ';' ? at + 1 : end;
    }

    std::string_view text_;
};

// With a narrow sum, compilers count a whole vector of characters at once.
std::ptrdiff_t line_ends(std::string_view text) {
    constexpr std::size_t kBlock = 240;
    std::ptrdiff_t total = 0;
    for (std::size_t at = 0; at < text.size(); at += kBlock) {
        unsigned char sum = 0;
        for (const char letter : text.substr(at, kBlock)) sum += letter == '\n';
        total += sum;
    }
    return total;
}

nb::list cut(const nb::str& source) {
    const nb::bytes data(source.attr("encode")("utf-8", "replace"));
    const std::string_view text(data.c_str(), data.size());
    const Cutter cutter(text);
    nb::list chunks;
    std::ptrdiff_t lines = 0;
    for (std::size_t counted = 0, start = cutter.spaces(0); start < text.size();) {
        const std::size_t end = cutter.chunk(start);
        lines += line_ends(text.substr(counted, start - counted));
        counted = start;
        chunks.append(nb::make_tuple(lines, to_text(text.substr(start, end - start))));
        start = cutter.spaces(end);
    }
    return chunks;
}

nb::list ascii_tokens(const nb::str& source) {
    const nb::bytes data(source.attr("encode")("ascii"));
    const std::string_view text(data.c_str(), data.size());
    const Cutter cutter(text);
    nb::list tokens;
    for (std::size_t start = cutter.spaces(0); start < text.size();) {
        const std::size_t end = cutter.token(start);
        tokens.append(to_text(text.substr(start, end - start)));
        start = cutter.spaces(end);
    }
    return tokens;
}

}  // namespace

void bind_chunks(nb::module_& module) {
    module.def("cut", cut);
    module.def("ascii_tokens", ascii_tokens);
}
