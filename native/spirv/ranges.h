// Bounds on the numbers that a value can hold, as far as its operands show them.
#pragma once

#include "module.h"

#include <limits>
#include <unordered_map>

namespace spirv {

// An integer counts as unsigned.
struct Range {
    double low = -std::numeric_limits<double>::infinity();
    double high = std::numeric_limits<double>::infinity();
    bool may_be_nan = true;

    bool is_within(double least, double most) const { return !may_be_nan && low >= least && high <= most; }
    // Returns the range of a 32-bit integer that is read as signed.
    Range as_signed() const;
};

// The module's body must not change while this is in use.
class Ranges {
public:
    explicit Ranges(const Module& module);

    Range of(Id value, Word component) { return find(value, component, 0); }
    // Returns a range that holds each component.
    Range of(Id value);

    const Instruction& definition(Id value) const;
    Id type_of(Id value) const { return definition(value).type; }

private:
    Range find(Id value, Word component, int depth);
    Range of_moved(const Instruction& each, Word component, int depth);
    Range of_computed(const Instruction& each, Word component, int depth);
    Range of_function(const Instruction& each, Word component, int depth);
    Range of_input(Id pointer, Word component) const;

    const Module& module_;
    std::vector<const Instruction*> definitions_;
    std::unordered_map<Id, Word> built_ins_;
    std::unordered_map<std::uint64_t, Range> known_;
};

}  // namespace spirv
