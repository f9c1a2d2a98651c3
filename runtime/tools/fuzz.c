/* fuzz SEED ROUNDS STACK...
 *
 * Damages bundles at random, and walks all that the reader then returns. A stack is one bundle, or several that are
 * joined by plus signs. tests/runtime/test_reader.py builds this with sanitizers and COOKER_SKIP_CHECKSUMS. Some rounds
 * also run out of memory.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

enum { LARGEST_ALLOCATION = (64 << 20) + 4096, MOST_VISITS = 4, MOST_LAYERS = 8 };

static uint64_t state;
static volatile size_t sink;
static long loaded, refused;

static uint32_t below(size_t limit)
{
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((state >> 33) % limit);
}

static void *allocate(void *allocations_left, size_t size)
{
    if (size > LARGEST_ALLOCATION)
        fail("the reader asked for %zu bytes", size);
    return (*(int *)allocations_left)-- ? malloc(size) : NULL;
}

static void release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

static void walk_members(const CookerMember *members, uint32_t count)
{
    for (uint32_t at = 0; at < count; at++) {
        sink += strlen(members[at].name);
        sink += members[at].array_count ? members[at].array[members[at].array_count - 1] : 0;
        walk_members(members[at].members, members[at].member_count);
    }
}

static void walk_stage(const CookerStage *stage)
{
    const CookerHeader *header = &stage->header;
    sink += stage->spirv[stage->spirv_size / 4 - 1] + strlen(header->entry_point) + strlen(header->vulkan);
    for (uint32_t at = 0; at < header->descriptor_count; at++) {
        sink += strlen(header->descriptors[at].name);
        walk_members(header->descriptors[at].members, header->descriptors[at].member_count);
    }
    walk_members(header->push_constants.members, header->push_constants.member_count);
    for (uint32_t at = 0; at < header->feature_count; at++)
        sink += strlen(header->features[at]);
    for (uint32_t at = 0; at < header->input_count; at++)
        sink += strlen(header->inputs[at].semantic) + strlen(header->inputs[at].format);
    for (uint32_t at = 0; at < header->vertex_attribute_count; at++)
        sink += strlen(header->vertex_attributes[at].semantic) + strlen(header->vertex_attributes[at].format);
    for (uint32_t at = 0; at < header->addressed_struct_count; at++)
        walk_members(header->addressed_structs[at].members, header->addressed_structs[at].member_count);
    walk_members(header->shader_record.members, header->shader_record.member_count);
    for (uint32_t at = 0; at < header->stream_output_count; at++) {
        for (uint32_t capture = 0; capture < header->stream_output[at].capture_count; capture++)
            sink += strlen(header->stream_output[at].captures[capture].semantic);
    }
    for (uint32_t at = 0; at < stage->constant_count; at++)
        sink += strlen(stage->constants[at].name) + stage->constants[at].bits;
    for (uint32_t at = 0; stage->stored && at < stage->stored->feature_count; at++)
        sink += strlen(stage->stored->features[at]);
}

static void walk_pipeline(const CookerStageSet *set)
{
    CookerBinding binding;
    CookerGroup group;
    sink += cooker_set_count(set) + cooker_push_range(set).size;
    for (uint64_t cursor = 0; cooker_next_binding(set, &cursor, &binding);)
        sink += cooker_set_digest(set, binding.set) + (binding.name ? strlen(binding.name) : 0);
    for (uint32_t at = 0; cooker_root_parameter(set, at); at++)
        sink += cooker_root_parameter(set, at)->size;
    for (uint32_t at = 0; cooker_group(set, at, &group); at++)
        sink += strlen(group.name) + (group.general == COOKER_NONE ? 0 : set->stages[group.general].spirv[0]);
}

static void walk_and_free(const CookerStageSet *set)
{
    for (uint32_t at = 0; at < set->stage_count; at++)
        walk_stage(&set->stages[at]);
    walk_pipeline(set);
    cooker_free_stage_set(set);
}

/* Walks all that the reader returns of a permutation, and returns whether the permutation loaded. */
static bool walk_permutation(const CookerBundle *bundle, const CookerShader *shader, uint32_t permutation)
{
    CookerDefine *defines = NEW(CookerDefine, shader->axis_count);
    const CookerStageSet *set;
    char why[200];
    if (cooker_permutation_defines(shader, permutation, defines) == COOKER_OK)
        sink += strlen(cooker_explain_miss(bundle, shader->name, defines, below(shader->axis_count + 1), why, 200));
    uint32_t nearest, differing;
    if (shader->axis_count && defines[0].name) {
        defines[0].value = "none of its values";
        sink += cooker_find_nearest(shader, defines, 1, &nearest, NULL, &differing) == COOKER_OK ? differing : 0;
    }
    free(defines);
    if (cooker_load(shader, permutation, &set) != COOKER_OK)
        return false;
    walk_and_free(set);
    return true;
}

static void walk_uses(const CookerBundle *bundle)
{
    CookerUses *uses;
    if (cooker_open_uses(bundle, &uses) != COOKER_OK)
        return;
    for (int visit = 0; visit < MOST_VISITS; visit++) {
        uint32_t index = below(cooker_use_count(uses) + 1);
        const CookerUse *use = cooker_use_at(uses, index);
        const CookerStageSet *set;
        if (use && use->key_size)
            sink += strlen(use->shader->name) + ((const uint8_t *)use->key)[use->key_size - 1];
        if (cooker_load_use(uses, index, &set) == COOKER_OK)
            walk_and_free(set);
    }
    cooker_close_uses(uses);
}

static void walk_bundle(const CookerBundle *bundle)
{
    const CookerShader *shader;
    char why[200];
    for (int visit = 0; visit < MOST_VISITS; visit++) {
        if (cooker_shader_at(bundle, below(cooker_shader_count(bundle) + 1), &shader) == COOKER_OK)
            ++*(walk_permutation(bundle, shader, below(shader->permutation_count + 1)) ? &loaded : &refused);
        cooker_free_shader(shader);
    }
    sink += strlen(cooker_explain_miss(bundle, "none of its shaders", NULL, 0, why, sizeof why));
    sink += cooker_is_incomplete(bundle);
    walk_uses(bundle);
}

static void damage(uint8_t *data, size_t size)
{
    static const uint8_t telling[] = {0, 1, 0x7F, 0x80, 0x90, 0xC0, 0xCF, 0xDB, 0xDD, 0xDF, 0xFF};
    size_t at = below(4) ? below(size) : size - 1 - below(size < 1024 ? size : 1024); /* The tables are at the end. */
    size_t length = 1 + below(size - at < 8 ? size - at : 8);
    switch (below(4)) {
    case 0: data[at] ^= (uint8_t)(1 << below(8)); break;
    case 1: data[at] = (uint8_t)below(256); break;
    case 2: memset(data + at, telling[below(COUNT(telling))], length); break;
    default: memmove(data + at, data + below(size - length + 1), length);
    }
}

typedef struct File {
    uint8_t *clean, *data;
    size_t size;
} File;

static void fuzz_once(const File *files, uint32_t count)
{
    int allocations_left = below(8) ? -1 : (int)below(40 * count);
    CookerAllocator allocator = {allocate, release, &allocations_left};
    const CookerBundle *layers[MOST_LAYERS + 1] = {NULL};
    const File *victim = &files[below(count)];
    uint32_t opened = 0;
    for (uint32_t wounds = 1 + below(6); wounds--;)
        damage(victim->data, victim->size);
    while (opened < count &&
           !cooker_open_over(layers[opened], files[opened].data, files[opened].size, &allocator, &layers[opened + 1]))
        opened++;
    if (opened)
        walk_bundle(layers[opened]);
    while (opened)
        cooker_close(layers[opened--]);
    memcpy(victim->data, victim->clean, victim->size);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return EXIT_USAGE;
    state = strtoull(argv[1], NULL, 10);
    for (int stack = 3; stack < argc; stack++) {
        File files[MOST_LAYERS];
        uint32_t count = 0;
        for (char *path = strtok(argv[stack], "+"); path && count < MOST_LAYERS; path = strtok(NULL, "+"), count++) {
            files[count].clean = read_file(path, &files[count].size);
            files[count].data = read_file(path, &files[count].size);
        }
        for (long round = atol(argv[2]); round--;)
            fuzz_once(files, count);
        while (count--) {
            free(files[count].clean);
            free(files[count].data);
        }
    }
    printf("%ld loaded, %ld refused\n", loaded, refused);
    return EXIT_SUCCESS;
}
