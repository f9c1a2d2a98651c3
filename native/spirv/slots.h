// Finds the variables that can become values. Each is cut into slots.
// There is one slot for every scalar, vector, column or handle in it.
#pragma once

#include "flow.h"

#include <unordered_map>

namespace spirv {

// Says what a pointer into such a variable points at.
struct Place {
    Id variable;
    std::size_t slot;              // its first
    Id type;                       // of that slot, or of the struct, array or matrix that starts there
    std::vector<Word> inside = {};  // the indices that go on into a vector
};

class Slots {
public:
    std::vector<Id> types;  // of each slot

    Slots(const Module& module, const Blocks& blocks);

    // Returns nothing for a pointer into a variable that must stay in memory.
    const Place* find(Id pointer) const;
    // Returns whether the code loads from any of those variables, or stores to one.
    bool has_accesses() const;
    // Returns how many parts a struct, an array or a matrix has, or 0 for a type that is one slot.
    Word parts_of(Id type) const;
    std::size_t size_of(Id type) const { return sizes_.at(type); }

private:
    void measure(const Instruction& type);
    void add_variable(const Instruction& variable);
    void add_slots(Id type);
    bool follow(const Instruction& chain);

    const Module& module_;
    std::unordered_map<Id, std::size_t> sizes_;  // by type
    std::unordered_map<Id, Place> places_;       // by pointer
    std::vector<Id> accessed_;                   // the variable of each load and store
    std::vector<bool> has_place_;                // by pointer. Most ids have none, and this says so faster
    std::vector<bool> stays_;                    // by variable
};

}  // namespace spirv
