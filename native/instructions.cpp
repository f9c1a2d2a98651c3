// Converts SPIR-V's words to the Python objects of cooker/spirv/module.py, and back.
#include "binding.h"
#include "spirv/enums.h"

#include <algorithm>
#include <string_view>

namespace {

using spirv::Decoration;
using spirv::Op;
using Word = Words::value_type;

constexpr int kWhole = -1;  // in place of a member's index

// A view of one instruction in a module's words.
struct View {
    Op op;
    const Word *operands, *end;

    Word operator[](std::ptrdiff_t index) const {
        if (index >= end - operands) throw nb::value_error("an instruction lacks an operand");
        return operands[index];
    }

    nb::list list_from(std::ptrdiff_t index) const {
        nb::list list;
        for (const Word* word = operands + index; word < end; word++) list.append(*word);
        return list;
    }

    nb::str text_from(std::ptrdiff_t index) const {
        const std::string_view all(reinterpret_cast<const char*>(operands + index), 4 * (end - operands - index));
        return to_text(all.substr(0, all.find('\0')));
    }

    nb::object as(const nb::handle& type) const { return type(static_cast<Word>(op), list_from(0)); }
};

View take(const Words& words, std::size_t& at) {
    const std::size_t start = at;
    at += words[start] >> 16;
    if (at == start || at > words.size()) throw nb::value_error("an instruction is cut short");
    return {static_cast<Op>(words[start] & 0xFFFF), words.data() + start + 1, words.data() + at};
}

nb::list read_instructions(const nb::bytes& code, nb::handle type) {
    const Words words = to_words(code);
    nb::list instructions;
    for (std::size_t at = 0; at < words.size();) instructions.append(take(words, at).as(type));
    return instructions;
}

nb::tuple read_declarations(const nb::bytes& code, nb::handle type) {
    const Words words = to_words(code);
    nb::dict names, member_names, decorations;
    nb::list others;
    std::size_t at = 0;
    while (at < words.size() && static_cast<Op>(words[at] & 0xFFFF) != Op::Function) {
        const View each = take(words, at);
        const bool is_name = each.op == Op::Name || each.op == Op::MemberName;
        const bool of_member =
            each.op == Op::MemberName || each.op == Op::MemberDecorate || each.op == Op::MemberDecorateString;
        if (!is_name && !of_member && each.op != Op::Decorate && each.op != Op::DecorateId &&
            each.op != Op::DecorateString) {
            others.append(each.as(type));
            continue;
        }
        const nb::tuple target = of_member ? nb::make_tuple(each[0], each[1]) : nb::make_tuple(each[0], kWhole);
        if (is_name) {
            (of_member ? member_names : names)[target] = each.text_from(1 + of_member);
        } else {
            if (!decorations.contains(target)) decorations[target] = nb::dict();
            decorations[target][nb::int_(each[1 + of_member])] = each.list_from(2 + of_member);
        }
    }
    names.update(member_names);
    return nb::make_tuple(names, decorations, others, 4 * at);
}

class Writer {
public:
    Words words;

    void begin(Op op) {
        start_ = words.size();
        words.push_back(static_cast<Word>(op));
    }

    // Begins a name or a decoration. Each has one opcode for a whole object, and another for a struct's member.
    void begin(const nb::handle& target, Op of_whole, Op of_member) {
        const bool is_whole = nb::cast<int>(target[1]) == kWhole;
        begin(is_whole ? of_whole : of_member);
        add(target[0]);
        if (!is_whole) add(target[1]);
    }

    void add(const nb::handle& word) { words.push_back(nb::cast<Word>(word)); }

    void end(const nb::handle& operands) {
        for (const nb::handle word : nb::cast<nb::list>(operands)) add(word);
        end();
    }

    void end(const nb::bytes& text) {
        const std::size_t first = words.size();
        words.resize(first + text.size() / 4 + 1);
        std::memcpy(&words[first], text.data(), text.size());
        end();
    }

private:
    void end() {
        if (words.size() - start_ > 0xFFFF) throw std::overflow_error("an instruction has too many operands");
        words[start_] |= static_cast<Word>(words.size() - start_) << 16;
    }

    std::size_t start_ = 0;
};

nb::str interned(const char* name) { return nb::steal<nb::str>(PyUnicode_InternFromString(name)); }

nb::bytes write_instructions(const nb::list& instructions) {
    const nb::str op = interned("op"), operands = interned("operands");
    Writer writer;
    for (const nb::handle each : instructions) {
        writer.begin(static_cast<Op>(nb::cast<Word>(each.attr(op))));
        writer.end(nb::object(each.attr(operands)));
    }
    return to_bytes(writer.words);
}

nb::bytes write_annotations(const nb::dict& names, const nb::dict& decorations) {
    Writer writer;
    for (const auto [target, name] : names) {
        writer.begin(target, Op::Name, Op::MemberName);
        writer.end(nb::bytes(name.attr("encode")()));
    }
    for (const auto [target, of_target] : decorations) {
        for (const auto [number, operands] : nb::cast<nb::dict>(of_target)) {
            const auto kind = static_cast<Decoration>(nb::cast<Word>(number));
            const bool takes_an_id = kind == Decoration::CounterBuffer || kind == Decoration::UniformId;
            if (kind == Decoration::UserSemantic || kind == Decoration::UserTypeGOOGLE)
                writer.begin(target, Op::DecorateString, Op::MemberDecorateString);
            else
                writer.begin(target, takes_an_id ? Op::DecorateId : Op::Decorate, Op::MemberDecorate);
            writer.add(number);
            writer.end(operands);
        }
    }
    return to_bytes(writer.words);
}

nb::list with_ops(const nb::list& instructions, const nb::iterable& ops) {
    const nb::str op = interned("op");
    Words wanted;
    for (const nb::handle each : ops) wanted.push_back(nb::cast<Word>(each));
    nb::list found;
    for (const nb::handle each : instructions)
        if (std::count(wanted.begin(), wanted.end(), nb::cast<Word>(each.attr(op)))) found.append(each);
    return found;
}

}  // namespace

void bind_instructions(nb::module_& module) {
    module.def("read_instructions", read_instructions);
    module.def("read_declarations", read_declarations);
    module.def("write_instructions", write_instructions);
    module.def("write_annotations", write_annotations);
    module.def("with_ops", with_ops);
}
