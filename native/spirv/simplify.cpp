// These passes give the code its final shape, before and after SPIRV-Tools has applied its rules for folding single
// instructions. They run in rounds, because a decided branch or an unrolled loop leaves new constants behind.
#include "passes.h"

namespace spirv {
namespace {

// A row of loops in which each computes the bound of the next needs a round for each, which would take quadratic time.
constexpr int kMaxRounds = 32;

}  // namespace

bool simplify(Module& module) {
    Blocks blocks = take_blocks(module);
    straighten(module, blocks);
    Flow flow(blocks);
    const auto change_branches = [&](auto pass) {
        if (!pass(module, blocks, flow)) return false;
        straighten(module, blocks);
        flow = Flow(blocks);
        return true;
    };
    bool has_more = false;
    for (int round = 0; round < kMaxRounds; round++) {
        const bool has_decided = change_branches(propagate_constants);
        const bool has_promoted = promote_variables(module, blocks, flow);
        select_values(module, blocks, flow);
        shorten_moves(module, blocks, flow);
        reuse_values(module, blocks, flow);
        change_branches(remove_dead_code);
        const bool has_unrolled = change_branches(unroll_loops);
        if (has_decided || has_unrolled)
            has_more = true;
        else if (!has_promoted)
            break;
    }
    put_blocks(module, std::move(blocks));
    return has_more;
}

}  // namespace spirv
