/* This part describes a whole pipeline. It reads the stored pipeline if there is one, and otherwise works out what the
 * headers imply, as cooker/model/pipeline.py does. */

static uint64_t slot_key(uint32_t set, uint32_t binding)
{
    return (uint64_t)set << 32 | binding;
}

/* A stage's entries are its own descriptors if `own` is true, and otherwise its stored pipeline's bindings. Both are
 * sorted. */
static uint32_t entry_count(const CookerStage *stage, bool own)
{
    return own ? stage->header.descriptor_count : stage->stored->binding_count;
}

static uint64_t entry_key(const CookerStage *stage, bool own, uint32_t at)
{
    return own ? slot_key(stage->header.descriptors[at].set, stage->header.descriptors[at].binding)
               : slot_key(stage->stored->bindings[at].set, stage->stored->bindings[at].binding);
}

/* Returns the key of the first entry that is not below `least`, or UINT64_MAX if there is none. */
static uint64_t find_entry(const CookerStage *stage, bool own, uint64_t least, uint32_t *at)
{
    uint32_t high = entry_count(stage, own);
    for (*at = 0; *at < high;) {
        uint32_t middle = *at + (high - *at) / 2;
        if (entry_key(stage, own, middle) < least)
            *at = middle + 1;
        else
            high = middle;
    }
    return *at < entry_count(stage, own) ? entry_key(stage, own, *at) : UINT64_MAX;
}

static CookerBinding binding_at(const CookerStage *stage, uint32_t at)
{
    if (stage->stored)
        return stage->stored->bindings[at];
    const CookerDescriptor *each = &stage->header.descriptors[at];
    CookerBinding binding = {each->set, each->binding, (uint32_t)each->type, each->count, (uint32_t)stage->kind, 0, 0,
                             NULL,      NULL,          NULL,                 {0, 0, 0},   0,  COOKER_NONE};
    return binding;
}

bool cooker_next_binding(const CookerStageSet *stages, uint64_t *cursor, CookerBinding *binding)
{
    uint64_t next = UINT64_MAX;
    bool is_used = false;
    for (const CookerStage *stage = stages->stages; stage < stages->stages + stages->stage_count; stage++) {
        uint32_t at, own;
        uint64_t key = find_entry(stage, !stage->stored, *cursor, &at);
        if (key > next || key == UINT64_MAX)
            continue;
        /* Stages that were cooked apart each have the whole root signature, but only a stage that uses a binding knows
         * its type. */
        CookerBinding candidate = binding_at(stage, at);
        bool uses = find_entry(stage, true, key, &own) == key;
        uint32_t seen_by = candidate.stages | (key == next ? binding->stages : 0);
        if (key < next || (uses && !is_used))
            *binding = candidate, is_used = uses;
        binding->stages = seen_by;
        next = key;
    }
    if (next != UINT64_MAX)
        *cursor = next + 1;
    return next != UINT64_MAX;
}

uint32_t cooker_set_count(const CookerStageSet *stages)
{
    uint32_t count = 0;
    CookerBinding binding;
    for (uint64_t cursor = 0; count < UINT32_MAX && cooker_next_binding(stages, &cursor, &binding);) {
        count = binding.set + (binding.set < UINT32_MAX);
        cursor = slot_key(count, 0);
    }
    return count;
}

/* Mixes words into a digest with FNV-1a. The words may be uint32_ts, enums or floats. */
static void mix(uint64_t *digest, const void *words, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        uint32_t word;
        memcpy(&word, (const uint32_t *)words + at, sizeof word);
        for (int shift = 0; shift < 32; shift += 8)
            *digest = (*digest ^ (word >> shift & 0xFF)) * 0x100000001B3u;
    }
}

static void mix_sampler(uint64_t *digest, const CookerSampler *each)
{
    uint32_t words[] = {each->mag_filter,       each->min_filter,       each->mipmap_mode, each->address_modes[0],
                        each->address_modes[1], each->address_modes[2], each->compares,    each->compare_op,
                        each->border_color,     each->reduction};
    float reals[] = {each->mip_lod_bias, each->max_anisotropy, each->min_lod, each->max_lod};
    mix(digest, words, COUNT(words));
    mix(digest, reals, COUNT(reals));
}

uint64_t cooker_set_digest(const CookerStageSet *stages, uint32_t set)
{
    uint64_t digest = 0xCBF29CE484222325u;
    CookerBinding each;
    for (uint64_t cursor = slot_key(set, 0); cooker_next_binding(stages, &cursor, &each) && each.set == set;) {
        uint32_t words[] = {each.binding, each.type, each.count, each.stages, each.flags, each.mutable_type_count};
        uint32_t has_sampler = each.sampler != NULL;
        mix(&digest, words, COUNT(words));
        mix(&digest, each.mutable_types, each.mutable_type_count);
        mix(&digest, &has_sampler, 1);
        if (has_sampler)
            mix_sampler(&digest, each.sampler);
    }
    return digest;
}

CookerPushRange cooker_push_range(const CookerStageSet *stages)
{
    CookerPushRange range = {0, 0};
    for (const CookerStage *stage = stages->stages; stage < stages->stages + stages->stage_count; stage++) {
        CookerPushRange own = {stage->header.push_constants.size, (uint32_t)stage->kind};
        own = stage->stored ? stage->stored->push_range : own;
        range.stages |= own.size ? own.stages : 0;
        range.size = own.size > range.size ? own.size : range.size;
    }
    return range;
}

const CookerRootParameter *cooker_root_parameter(const CookerStageSet *stages, uint32_t index)
{
    for (const CookerStage *stage = stages->stages; stage < stages->stages + stages->stage_count; stage++) {
        if (stage->stored && index < stage->stored->root_parameter_count)
            return &stage->stored->root_parameters[index];
    }
    return NULL;
}

/* Makes the group of one kind that the stages imply. The hit stages form one group together, and each other stage forms
 * its own. Returns false if there is no stage of this kind. */
static bool imply_group(const CookerStageSet *stages, CookerGroupKind kind, CookerGroup *group)
{
    static const uint32_t members[] = {COOKER_STAGE_RAYGEN, COOKER_STAGE_MISS,
                                       COOKER_STAGE_CLOSESTHIT | COOKER_STAGE_ANYHIT | COOKER_STAGE_INTERSECTION,
                                       COOKER_STAGE_CALLABLE};
    CookerGroup empty = {NULL, kind, COOKER_NONE, COOKER_NONE, COOKER_NONE, COOKER_NONE, 0};
    *group = empty;
    for (uint32_t at = 0; at < stages->stage_count; at++) {
        const CookerStage *stage = &stages->stages[at];
        if (!(members[kind] & (uint32_t)stage->kind))
            continue;
        *(stage->kind == COOKER_STAGE_CLOSESTHIT     ? &group->closesthit
          : stage->kind == COOKER_STAGE_ANYHIT       ? &group->anyhit
          : stage->kind == COOKER_STAGE_INTERSECTION ? &group->intersection
                                                     : &group->general) = at;
        group->name = kind == COOKER_GROUP_HIT ? "hit" : stage->header.entry_point;
        if (stage->header.shader_record.size > group->record_size)
            group->record_size = stage->header.shader_record.size;
    }
    return group->name != NULL;
}

bool cooker_group(const CookerStageSet *stages, uint32_t index, CookerGroup *group)
{
    const CookerStoredPipeline *stored = stages->stage_count ? stages->stages[0].stored : NULL;
    if (stored && stored == stages->stages[stages->stage_count - 1].stored) {
        if (index < stored->group_count)
            *group = stored->groups[index];
        return index < stored->group_count && lies_within(group, stages->stage_count);
    }
    for (int kind = COOKER_GROUP_RAYGEN; kind <= COOKER_GROUP_CALLABLE; kind++) {
        if (imply_group(stages, (CookerGroupKind)kind, group) && !index--)
            return true;
    }
    return false;
}
