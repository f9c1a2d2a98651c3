// Replaces `new` and `delete` inside this extension only. That is safe because the extension then has a C++ library
// of its own: no other code can come to free what it allocates here. See CMakeLists.txt.
#include "scratch.h"

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace {

constexpr std::size_t kGrain = 16, kLargest = 512, kPageSize = 8192, kPages = 8192;

struct Page {
    std::uint16_t grains;  // in each of its blocks
    std::uint16_t live;
};

struct Supply {
    void* freed;  // a list through the blocks' first words
    char *next, *end;
};

alignas(kGrain) char memory[kPages * kPageSize];  // untouched pages cost nothing
std::array<Page, kPages> pages;
std::array<Supply, kLargest / kGrain + 1> supplies;
std::size_t next_page;
std::atomic<void*> owner;  // one thread at a time; the others use malloc

bool is_ours() { return owner.load(std::memory_order_relaxed) == __builtin_thread_pointer(); }

std::size_t offset_of(void* block) {
    return reinterpret_cast<std::uintptr_t>(block) - reinterpret_cast<std::uintptr_t>(memory);
}

bool refill(Supply& supply, std::size_t grains) {
    while (next_page < kPages && pages[next_page].live) next_page++;  // it holds a static from an earlier call
    if (next_page == kPages) return false;
    pages[next_page].grains = static_cast<std::uint16_t>(grains);
    supply.next = memory + next_page++ * kPageSize;
    supply.end = supply.next + kPageSize - grains * kGrain + 1;
    return true;
}

void* take(std::size_t grains) {
    Supply& supply = supplies[grains];
    void* block = supply.freed;
    if (block) {
        supply.freed = *static_cast<void**>(block);
    } else {
        if (supply.next >= supply.end && !refill(supply, grains)) return nullptr;
        block = supply.next;
        supply.next += grains * kGrain;
    }
    pages[offset_of(block) / kPageSize].live++;
    return block;
}

}  // namespace

Scratch::Scratch() {
    void* nobody = nullptr;
    if (owner.compare_exchange_strong(nobody, __builtin_thread_pointer())) {
        supplies = {};
        next_page = 0;
    }
}

Scratch::~Scratch() {
    if (is_ours()) owner = nullptr;
}

void* operator new(std::size_t size) {
    void* block = size - 1 < kLargest && is_ours() ? take((size + kGrain - 1) / kGrain) : nullptr;
    if (!block && !(block = std::malloc(size ? size : 1))) throw std::bad_alloc();
    return block;
}

void operator delete(void* block) noexcept {
    if (offset_of(block) >= sizeof memory) {
        std::free(block);
    } else if (is_ours()) {  // else it outlived its call, which is rare, and keeps its page
        const std::size_t index = offset_of(block) / kPageSize;
        Page& page = pages[index];
        page.live--;
        if (index >= next_page) return;  // an earlier call's: once empty, its page is handed out whole
        *static_cast<void**>(block) = supplies[page.grains].freed;
        supplies[page.grains].freed = block;
    }
}

void operator delete(void* block, std::size_t) noexcept { operator delete(block); }
