#pragma once

// While a Scratch exists, its thread's small `new`s come from pages that are handed out in order and recycled whole.
// SPIRV-Tools makes millions of tiny objects, and runs a quarter faster when they lie together.
class Scratch {
public:
#ifdef COOKER_SCRATCH
    Scratch();
    ~Scratch();
#else
    Scratch() {}
#endif
    Scratch(const Scratch&) = delete;
};
