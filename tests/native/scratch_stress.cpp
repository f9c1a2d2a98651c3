// Allocates as SPIRV-Tools does, on several threads, and checks that no two live blocks share a byte.
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <random>
#include <thread>
#include <vector>

#include "scratch.h"

namespace {

struct Block {
    unsigned char* bytes;
    std::size_t size;
    unsigned char fill;
};

std::mutex survivors_lock;
std::vector<Block> survivors;  // they outlive their call, as statics do, and any thread may free them

void release(const Block& block) {
    for (std::size_t at = 0; at < block.size; at++) {
        if (block.bytes[at] != block.fill) std::abort();
    }
    operator delete(block.bytes);
}

void one_call(std::mt19937& random, int steps) {
    Scratch scratch;
    std::vector<Block> live;
    for (int step = 0; step < steps; step++) {
        if (live.empty() || random() % 3) {
            const std::size_t size = random() % 600;
            live.push_back({static_cast<unsigned char*>(operator new(size)), size, static_cast<unsigned char>(step)});
            if (reinterpret_cast<std::uintptr_t>(live.back().bytes) % alignof(std::max_align_t)) std::abort();
            std::memset(live.back().bytes, live.back().fill, size);
        } else {
            std::swap(live[random() % live.size()], live.back());
            release(live.back());
            live.pop_back();
        }
    }
    std::lock_guard<std::mutex> guard(survivors_lock);
    for (const Block& block : live) survivors.push_back(block);
    while (survivors.size() > 20) {
        std::swap(survivors[random() % survivors.size()], survivors.back());
        release(survivors.back());
        survivors.pop_back();
    }
}

}  // namespace

int main() {
    std::vector<std::thread> threads;
    for (unsigned seed = 0; seed < 3; seed++) {
        threads.emplace_back([seed] {
            std::mt19937 random(seed);
            for (int call = 0; call < 100; call++) one_call(random, 500);
        });
    }
    for (std::thread& thread : threads) thread.join();
    std::mt19937 random(3);
    one_call(random, 900000);  // more than its pages hold
    for (const Block& block : survivors) release(block);
    std::puts("sound");
}
