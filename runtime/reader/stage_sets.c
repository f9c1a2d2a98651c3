/* This part loads stage-sets. */

typedef struct StageSet {
    CookerStageSet open;
    CookerStoredPipeline stored;
    Arena arena;
} StageSet;

static bool lies_within(const CookerGroup *group, uint32_t stage_count)
{
    uint32_t members[] = {group->general, group->closesthit, group->anyhit, group->intersection};
    for (size_t role = 0; role < COUNT(members); role++) {
        if (members[role] >= stage_count && members[role] != COOKER_NONE)
            return false;
    }
    return true;
}

static CookerResult load_pipeline(Loader *loader, const CookerBundle *layer, uint32_t index, StageSet *set)
{
    CookerStoredPipeline *stored = &set->stored;
    TRY(load_record(loader, layer, index, &a_pipeline, stored, stored->digest, &set->arena));
    for (uint32_t at = 0; at < stored->binding_count; at++)
        REQUIRE(!stored->bindings[at].sampler || stored->bindings[at].count == 1);
    for (uint32_t at = 0; at < stored->group_count; at++) {
        const CookerGroup *group = &stored->groups[at];
        REQUIRE(!at || group[-1].kind <= group->kind);
        REQUIRE(lies_within(group, set->open.stage_count));
    }
    for (uint32_t at = 0; at < set->open.stage_count; at++)
        set->open.stages[at].stored = stored;
    return COOKER_OK;
}

static CookerResult load_stages(Loader *loader, const Shader *shader, const uint8_t *blobs, StageSet *set)
{
    uint32_t count = set->open.stage_count = shader->open.stage_count;
    for (uint32_t at = 0; at < count; at++) {
        set->open.stages[at].kind = shader->open.stages[at];
        TRY(load_module(loader, shader->bundle, le32(blobs + 8 * at), &set->open.stages[at], &set->arena));
    }
    for (uint32_t at = 0; at < count; at++) {
        CookerStage *stage = &set->open.stages[at];
        uint32_t index = le32(blobs + 8 * at + 4);
        TRY(load_record(loader, shader->bundle, index, &a_header, &stage->header, stage->header_digest, &set->arena));
    }
    uint32_t pipeline = shader->has_pipelines ? le32(blobs + 8 * count) : COOKER_NONE;
    return pipeline == COOKER_NONE ? COOKER_OK : load_pipeline(loader, shader->bundle, pipeline, set);
}

static CookerResult load_constants(const Shader *shader, const uint8_t *key, StageSet *set)
{
    CookerConstant *constants;
    set->arena.budget = SIZE_MAX; /* The constants take no more memory than the shader's description has. */
    TRY(take(&set->arena, shader->specialized_count, sizeof *constants, &constants));
    for (uint32_t at = 0; at < shader->specialized_count; at++) {
        const SpecializedAxis *each = &shader->specialized[at];
        uint32_t value = get_value(shader, each->position, key);
        size_t size = strlen(each->constant.name) + 1;
        char *name;
        REQUIRE(value < each->word_count);
        TRY(take(&set->arena, size, 1, &name));
        constants[at] = each->constant;
        constants[at].name = (const char *)memcpy(name, each->constant.name, size);
        constants[at].bits = each->words[value];
    }
    for (uint32_t at = 0; at < set->open.stage_count; at++) {
        set->open.stages[at].constant_count = shader->specialized_count;
        set->open.stages[at].constants = constants;
    }
    return COOKER_OK;
}

static CookerResult load_with(Loader *loader, const Shader *shader, uint32_t permutation, const CookerStageSet **stages)
{
    Arena arena = new_arena(loader->allocator, sizeof(StageSet));
    const uint8_t *record;
    StageSet *set;
    *stages = NULL;
    TRY(read_stored_permutation(&shader, permutation, &record));
    TRY(take(&arena, 1, sizeof *set, &set));
    set->arena = arena;
    CookerResult result = load_stages(loader, shader, record + shader->key_size, set);
    if (result == COOKER_OK && shader->specialized_count)
        result = load_constants(shader, record, set);
    if (result == COOKER_OK)
        *stages = &set->open;
    else
        free_arena(set->arena);
    return result;
}

CookerResult cooker_load(const CookerShader *open, uint32_t permutation, const CookerStageSet **stages)
{
    const Shader *shader = (const Shader *)open;
    Loader loader = new_loader(shader->bundle->allocator);
    CookerResult result = load_with(&loader, shader, permutation, stages);
    free_loader(&loader);
    return result;
}

void cooker_free_stage_set(const CookerStageSet *stages)
{
    if (stages)
        free_arena(((const StageSet *)stages)->arena);
}

CookerResult cooker_load_by_name(const CookerBundle *bundle, const char *name, const CookerDefine *defines,
                                 size_t count, const CookerStageSet **stages)
{
    const CookerShader *shader;
    uint32_t permutation = 0;
    *stages = NULL;
    TRY(cooker_find_shader(bundle, name, &shader));
    CookerResult result = cooker_find_permutation(shader, defines, count, &permutation);
    if (result == COOKER_OK)
        result = cooker_load(shader, permutation, stages);
    cooker_free_shader(shader);
    return result;
}

const CookerStage *cooker_find_stage(const CookerStageSet *stages, CookerStageKind kind)
{
    for (uint32_t at = 0; at < stages->stage_count; at++) {
        if (stages->stages[at].kind == kind)
            return &stages->stages[at];
    }
    return NULL;
}

static bool covers(CookerRegister first, uint32_t count, CookerRegister wanted)
{
    bool is_inside = wanted.slot >= first.slot && (!count || wanted.slot - first.slot < count);
    return first.kind == wanted.kind && first.space == wanted.space && is_inside;
}

const CookerDescriptor *cooker_find_register(const CookerHeader *header, char kind, uint32_t slot, uint32_t space)
{
    CookerRegister wanted = {kind, slot, space};
    for (uint32_t at = 0; at < header->descriptor_count; at++) {
        const CookerDescriptor *each = &header->descriptors[at];
        bool is_its_sampler = each->sampler && covers(each->sampler_hlsl, each->count, wanted);
        if (is_its_sampler || covers(each->hlsl, each->count, wanted))
            return each;
    }
    return NULL;
}
