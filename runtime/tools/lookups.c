/* cooker-lookups BUNDLE
 *
 * Prints the mean CPU microseconds of each call on the bundle's first shader, as JSON, for the benchmarks.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "support.h"

enum { SAMPLES = 2000, REPEATS = 50 };

static double microseconds_since(clock_t start, int calls)
{
    return 1e6 * (double)(clock() - start) / CLOCKS_PER_SEC / calls;
}

int main(int argc, char **argv)
{
    use_utf8(&argc, &argv);
    if (argc != 2) {
        fputs("usage: cooker-lookups BUNDLE\n", stderr);
        return EXIT_USAGE;
    }
    const CookerBundle *bundle = open_bundle(argv[1]), *again;
    const CookerShader *shader, *reopened;
    const CookerStageSet *stages;
    uint32_t wanted[SAMPLES], permutation;
    size_t size;
    void *data = read_file(argv[1], &size);
    int failures = cooker_shader_at(bundle, 0, &shader) != COOKER_OK || !shader->permutation_count;
    if (failures)
        fail("the bundle has no shader to look up");
    uint32_t axes = shader->axis_count;
    CookerDefine *defines = NEW(CookerDefine, SAMPLES * axes);
    for (uint32_t at = 0; at < SAMPLES; at++) {
        /* The lookups are scattered, so that the CPU's caches do not flatter the result. */
        wanted[at] = at * 2654435761u % shader->permutation_count;
        failures += cooker_permutation_defines(shader, wanted[at], defines + at * axes) != COOKER_OK;
    }

    clock_t start = clock();
    for (int at = 0; at < SAMPLES * REPEATS; at++, cooker_close(again))
        failures += cooker_open(data, size, NULL, &again) != COOKER_OK;
    printf("{\"open\": %f", microseconds_since(start, SAMPLES * REPEATS));

    start = clock();
    for (int at = 0; at < SAMPLES * REPEATS; at++, cooker_free_shader(reopened))
        failures += cooker_find_shader(bundle, shader->name, &reopened) != COOKER_OK;
    printf(", \"find_shader\": %f", microseconds_since(start, SAMPLES * REPEATS));

    start = clock();
    for (uint32_t at = 0; at < SAMPLES * REPEATS; at++) {
        CookerResult result = cooker_find_permutation(shader, defines + at % SAMPLES * axes, axes, &permutation);
        failures += result != COOKER_OK || permutation != wanted[at % SAMPLES];
    }
    printf(", \"find_permutation\": %f", microseconds_since(start, SAMPLES * REPEATS));

    start = clock();
    for (int at = 0; at < SAMPLES; at++, cooker_free_stage_set(stages))
        failures += cooker_load(shader, wanted[at], &stages) != COOKER_OK;
    printf(", \"load\": %f}\n", microseconds_since(start, SAMPLES));
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
