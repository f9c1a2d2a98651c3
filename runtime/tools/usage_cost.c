/* cooker-usage-cost BUNDLE LOG THREADS
 *
 * Prints the mean CPU microseconds of a lookup in the bundle's first shader, with and without a usage log, as JSON,
 * for the benchmarks.
 */
#include <stdlib.h>
#include <time.h>

#include "cooker_usage.h"
#include "support.h"

enum { SAMPLES = 2000, REPEATS = 20, TURNS = 15 };

typedef struct Work {
    const CookerShader *shader;
    const CookerDefine *defines;
    CookerUsage *usage;
    uint32_t repeats;
} Work;

static void look_up(void *user, unsigned thread)
{
    const Work *work = user;
    CookerUsage *usage = work->usage;
    uint32_t axes = work->shader->axis_count, permutation;
    (void)thread;
    for (uint32_t at = 0; at < SAMPLES * work->repeats; at++) {
        const CookerDefine *defines = work->defines + at % SAMPLES * axes;
        uint64_t key = at % SAMPLES;
        CookerResult result;
        if (usage)
            result = cooker_usage_find_permutation(usage, work->shader, defines, axes, &key, sizeof key, &permutation);
        else
            result = cooker_find_permutation(work->shader, defines, axes, &permutation);
        if (result != COOKER_OK)
            fail("%s", cooker_result_text(result));
    }
}

static double microseconds(Work work, unsigned threads)
{
    clock_t start = clock();
    run_on_threads(threads, look_up, &work);
    return 1e6 * (double)(clock() - start) / CLOCKS_PER_SEC / SAMPLES / work.repeats / threads;
}

int main(int argc, char **argv)
{
    use_utf8(&argc, &argv);
    if (argc != 4 || atoi(argv[3]) < 1) {
        fputs("usage: cooker-usage-cost BUNDLE LOG THREADS\n", stderr);
        return EXIT_USAGE;
    }
    const CookerShader *shader;
    unsigned threads = (unsigned)atoi(argv[3]);
    if (cooker_shader_at(open_bundle(argv[1]), 0, &shader) != COOKER_OK || !shader->permutation_count)
        fail("the bundle has no shader to look up");
    CookerDefine *defines = NEW(CookerDefine, SAMPLES * shader->axis_count);
    for (uint32_t at = 0; at < SAMPLES; at++) {
        uint32_t scattered = at * 2654435761u % shader->permutation_count;
        if (cooker_permutation_defines(shader, scattered, defines + at * shader->axis_count) != COOKER_OK)
            fail("the bundle is damaged");
    }
    CookerUsage *usage = cooker_usage_open_file(open_file(argv[2], "ab"), NULL);
    if (!usage)
        fail("cannot write %s", argv[2]);

    double first = microseconds((Work){shader, defines, usage, 1}, 1), plain = 0, repeated = 0;
    for (int turn = 0; turn < TURNS; turn++) { /* The two take turns, so that a busy machine slows both alike. */
        plain += microseconds((Work){shader, defines, NULL, REPEATS}, threads) / TURNS;
        repeated += microseconds((Work){shader, defines, usage, REPEATS}, threads) / TURNS;
    }
    printf("{\"plain\": %f, \"first\": %f, \"repeated\": %f}\n", plain, first, repeated);
    return cooker_usage_close(usage) ? EXIT_SUCCESS : EXIT_FAILURE;
}
