/* This part merges the versions that two layers have of one shader. cooker/bundle/tables.py follows the same rules. */

/* Returns the index of an axis, or COOKER_NONE if the shader has no such axis. */
static uint32_t find_axis(const CookerShader *shader, const char *name)
{
    for (uint32_t axis = 0; axis < shader->axis_count; axis++) {
        if (!strcmp(shader->axes[axis].name, name))
            return axis;
    }
    return COOKER_NONE;
}

/* Returns an axis of one value for a lower pack that was compiled without that axis. `#if` reads an undefined name as
 * 0, so the value may be "0", but no other value is certain. */
static CookerAxis stand_in(const Shader *upper, uint32_t axis)
{
    static const char *const values[] = {NULL, "0"};
    bool is_zero = find_exact_value(upper, axis, "0") >= 0 && find_exact_value(upper, axis, NULL) < 0;
    CookerAxis result = {NULL, 1, &values[is_zero], 0, NULL};
    return result;
}

static bool is_same_value(const char *one, const char *other)
{
    return one && other ? !strcmp(one, other) : one == other;
}

/* Unites the values that both versions have on one axis. The lower pack's values come first, so that a lookup which
 * worked before gets the same default. */
static CookerResult unite_values(Shader *merged, const char *name, CookerAxis *united)
{
    uint32_t place = find_axis(&merged->lower->open, name), upper_place = find_axis(&merged->upper->open, name);
    CookerAxis below = place == COOKER_NONE ? stand_in(merged->upper, upper_place) : merged->lower->open.axes[place];
    CookerAxis above = upper_place == COOKER_NONE ? below : merged->upper->open.axes[upper_place];
    const char **values;
    TRY(take(&merged->arena, (uint64_t)below.value_count + above.value_count, sizeof *values, &values));
    memcpy(values, below.values, below.value_count * sizeof *values);
    united->name = name;
    united->values = values;
    united->value_count = below.value_count;
    for (uint32_t at = 0; at < above.value_count; at++) {
        const char *value = above.values[at];
        if (place == COOKER_NONE ? !is_same_value(value, *values) : find_exact_value(merged->lower, place, value) < 0)
            values[united->value_count++] = value;
    }
    if (united->value_count == below.value_count) /* Nothing tells where a new value would rank. */
        united->rank_count = below.rank_count, united->ranks = below.ranks;
    return COOKER_OK;
}

static CookerResult unite_axes(Shader *merged)
{
    const CookerShader *lower = &merged->lower->open, *upper = &merged->upper->open;
    CookerAxis *axes;
    uint32_t count = 0;
    TRY(take(&merged->arena, (uint64_t)lower->axis_count + upper->axis_count, sizeof *axes, &axes));
    for (uint32_t at = 0; at < lower->axis_count; at++)
        TRY(unite_values(merged, lower->axes[at].name, &axes[count++]));
    for (uint32_t at = 0; at < upper->axis_count; at++) {
        if (find_axis(lower, upper->axes[at].name) == COOKER_NONE)
            TRY(unite_values(merged, upper->axes[at].name, &axes[count++]));
    }
    merged->open.axes = axes;
    merged->open.axis_count = count;
    return COOKER_OK;
}

/* Translates one of the source's keys to the merged axes. `places` gives the merged axis for each of the source's axes.
 * `values` is room for one value of each merged axis. */
static CookerResult translate_key(const Shader *merged, const Shader *source, const uint8_t *old,
                                  const uint32_t *places, const char **values, uint8_t *key, bool *fits)
{
    *fits = true;
    memset(values, 0, merged->open.axis_count * sizeof *values);
    for (uint32_t axis = 0; axis < source->open.axis_count; axis++) {
        uint32_t index = get_value(source, axis, old);
        REQUIRE(index < source->open.axes[axis].value_count);
        const char *value = source->open.axes[axis].values[index];
        if (places[axis] != COOKER_NONE)
            values[places[axis]] = value;
        else if (value)
            *fits = false;
    }
    for (uint32_t axis = 0; axis < merged->open.axis_count && *fits; axis++) {
        /* Outside a patch, an axis that the source lacks has its default where it cannot be undefined. */
        bool has_value = put_index(merged, axis, find_exact_value(merged, axis, values[axis]), key);
        *fits = has_value || !merged->bundle->base_count;
    }
    return COOKER_OK;
}

/* Adds those of the source's permutations that the merged axes can express. */
static CookerResult add_rows(Shader *merged, const Shader *source)
{
    uint32_t *places;
    const char **values;
    uint8_t *keys;
    TRY(take(&merged->arena, source->open.axis_count, sizeof *places, &places));
    TRY(take(&merged->arena, merged->open.axis_count, sizeof *values, &values));
    TRY(take(&merged->arena, (uint64_t)source->open.permutation_count * merged->key_size, 1, &keys));
    for (uint32_t axis = 0; axis < source->open.axis_count; axis++)
        places[axis] = find_axis(&merged->open, source->open.axes[axis].name);
    for (uint32_t at = 0; at < source->open.permutation_count; at++, keys += merged->key_size) {
        MergedRow row = {source, keys, at, (uint8_t)merged->key_size, source == merged->upper};
        const uint8_t *old;
        bool fits;
        TRY(read_permutation(source, at, &old));
        TRY(translate_key(merged, source, old, places, values, keys, &fits));
        if (source->lower)
            row.source = source->rows[at].source, row.index = source->rows[at].index;
        if (fits)
            merged->rows[merged->open.permutation_count++] = row;
    }
    return COOKER_OK;
}

static int compare_rows(const void *left, const void *right)
{
    const MergedRow *one = (const MergedRow *)left, *other = (const MergedRow *)right;
    int order = memcmp(one->key, other->key, one->key_size);
    return order ? order : other->is_upper - one->is_upper;
}

/* Sorts the rows, and keeps only the upper one of two that have the same key. That one goes too if it has no module,
 * which is how a patch marks a removal. */
static CookerResult settle_rows(Shader *merged)
{
    uint32_t count = merged->open.permutation_count, kept = 0;
    const uint8_t *previous = NULL;
    qsort(merged->rows, count, sizeof *merged->rows, compare_rows);
    for (uint32_t at = 0; at < count; at++) {
        MergedRow row = merged->rows[at];
        bool stays = !previous || memcmp(previous, row.key, row.key_size);
        previous = row.key;
        if (row.is_upper) {
            const uint8_t *record;
            TRY(read_permutation(row.source, row.index, &record));
            stays = stays && le32(record + row.source->key_size) != COOKER_NONE;
        }
        if (stays)
            merged->rows[kept++] = row;
    }
    merged->open.permutation_count = kept;
    return COOKER_OK;
}

/* Merges the axes and the rows of both versions. A patch has the axes of a whole cook, while any other pack only adds
 * to the axes beneath it. */
static CookerResult merge_shader(Shader *merged)
{
    uint64_t most = (uint64_t)merged->lower->open.permutation_count + merged->upper->open.permutation_count;
    merged->open = merged->upper->open;
    merged->open.permutation_count = 0;
    merged->stage_labels = merged->upper->stage_labels;
    merged->arena.budget = MAX_BLOCK;
    if (!merged->bundle->base_count)
        TRY(unite_axes(merged));
    TRY(index_axes(merged));
    merged->arena.budget = MAX_BLOCK;
    TRY(take(&merged->arena, most, sizeof *merged->rows, &merged->rows));
    merged->arena.budget = MAX_BLOCK;
    TRY(add_rows(merged, merged->lower));
    TRY(add_rows(merged, merged->upper));
    return settle_rows(merged);
}
