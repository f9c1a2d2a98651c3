// The encoder for the compact form of SPIR-V in a pack. cooker/bundle/compact.py has the decoder, and the reasons.
#include "binding.h"
#include "spirv/enums.h"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>

namespace {

using Word = Words::value_type;

constexpr std::size_t kHeaderWords = 5, kRecent = 256;
constexpr Word kReach = 256;
constexpr std::uint64_t kFresh = 0, kFar = 1;

// The opcode and length of an instruction.
struct Form {
    std::size_t index;
    std::string mask;  // a bit for each operand that counts as an id

    bool has_id_at(std::size_t operand) const { return mask[operand / 8] >> operand % 8 & 1; }
};

// The forms of one block, numbered as they first occur.
class Forms {
public:
    explicit Forms(const nb::callable& mask_of) : mask_of_(mask_of) {}

    const Form& operator[](Word first) {
        auto known = forms_.find(first);
        if (known == forms_.end()) {
            const auto mask = nb::cast<nb::bytes>(mask_of_(first));
            if (8 * mask.size() + 1 < first >> 16) throw nb::value_error("a mask is too short");
            known = forms_.emplace(first, Form{forms_.size(), {mask.c_str(), mask.size()}}).first;
            in_order.append(first);
        }
        return known->second;
    }

    nb::list in_order;

private:
    const nb::callable& mask_of_;
    std::unordered_map<Word, Form> forms_;
};

// It encodes one module.
class Encoder {
public:
    nb::bytes encode(const Words& words, Forms& forms) {
        for (std::size_t at = 0; at < std::min(kHeaderWords, words.size()); at++) write(words[at]);
        for (std::size_t at = kHeaderWords; at < words.size(); at += words[at] >> 16) {
            const Word first = words[at], length = first >> 16;
            if (!length || at + length > words.size()) throw nb::value_error("not a SPIR-V module");
            const Form& form = forms[first];
            write(form.index);
            if (!first_local_ && static_cast<spirv::Op>(first & 0xFFFF) == spirv::Op::Function) first_local_ = fresh_;
            for (Word operand = 0; operand + 1 < length; operand++) {
                if (form.has_id_at(operand))
                    write_id(words[at + 1 + operand], first % 64 * 4 + std::min<Word>(operand, 3));
                else
                    write(words[at + 1 + operand]);
            }
        }
        return nb::bytes(bytes_.data(), bytes_.size());
    }

private:
    void write_id(Word id, std::size_t slot) {
        if (id == fresh_) {
            write(kFresh);
        } else if (!first_local_) {
            write(1 + difference(id, previous_[slot]));
            previous_[slot] = id;
        } else if (*first_local_ <= id && id < fresh_) {
            write(std::uint64_t{2} * (fresh_ - id));
        } else if (const auto place = std::find(recent_.begin(), recent_.end(), id); place != recent_.end()) {
            write(3 + 2 * static_cast<std::uint64_t>(place - recent_.begin()));
            std::rotate(recent_.begin(), place, place + 1);
        } else {
            write(kFar);
            write(difference(id, last_far_));
            last_far_ = id;
            recent_.insert(recent_.begin(), id);
            if (recent_.size() > kRecent) recent_.pop_back();
        }
        if (id >= fresh_ && id - fresh_ < kReach) fresh_ = id + 1;
    }

    // The result is odd if the difference is negative.
    static std::uint64_t difference(std::uint64_t id, std::uint64_t from) {
        return id >= from ? 2 * (id - from) : 2 * (from - id) - 1;
    }

    void write(std::uint64_t number) {
        for (; number > 0x7F; number >>= 7) bytes_.push_back(static_cast<std::uint8_t>(number | 0x80));
        bytes_.push_back(static_cast<std::uint8_t>(number));
    }

    std::vector<std::uint8_t> bytes_;
    Word fresh_ = 1, last_far_ = 0;
    std::optional<Word> first_local_;  // set from the first function on
    std::array<Word, 256> previous_{};
    Words recent_;
};

nb::tuple compact(const nb::iterable& modules, const nb::callable& mask_of) {
    Forms forms(mask_of);
    nb::list encoded;
    for (const nb::handle module : modules) {
        const auto bytes = nb::cast<nb::bytes>(module);
        if (bytes.size() % sizeof(Word)) throw nb::value_error("not a SPIR-V module");
        encoded.append(Encoder().encode(to_words(bytes), forms));
    }
    return nb::make_tuple(forms.in_order, encoded);
}

}  // namespace

void bind_compact(nb::module_& module) { module.def("compact", compact); }
