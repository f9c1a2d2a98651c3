/* This part finds the nearest permutation. cooker/model/axes.py follows the same rules. */

/* An axis that tells permutations apart takes at least one bit of their keys, which limits the number of such axes. */
enum { MAX_VARYING_AXES = 8 * MAX_KEY };

typedef struct Wish {
    uint32_t axis;
    /* This is the value's index. If the axis lacks the value, it is -1 minus the index of the closest. */
    int64_t value;
} Wish;

static bool read_whole(const char *text, long *number)
{
    size_t digits = text ? strspn(text + (*text == '-'), "0123456789") : 0;
    if (!digits || digits > 9 || text[digits + (*text == '-')])
        return false;
    *number = strtol(text, NULL, 10);
    return true;
}

/* Returns the index of the axis's whole number that is closest to `text`. If either has no whole number, it returns the
 * index of the default. */
static uint32_t closest_value(const CookerAxis *axis, const char *text)
{
    long wanted, each, least = -1;
    uint32_t closest = 0;
    for (uint32_t at = 0; at < axis->value_count && read_whole(text, &wanted); at++) {
        if (read_whole(axis->values[at], &each) && (least < 0 || labs(each - wanted) < least))
            closest = at, least = labs(each - wanted);
    }
    return closest;
}

/* Returns the value of a Wish. An axis that the caller has not named is undefined if it can be, and otherwise has its
 * default. */
static int64_t wanted_value(const Shader *shader, uint32_t axis, const CookerDefine *define)
{
    int64_t index = find_value(shader, axis, define ? define->value : NULL);
    return index >= 0 ? index : define ? -1 - (int64_t)closest_value(&shader->open.axes[axis], define->value) : 0;
}

static int64_t rank_of(const CookerAxis *axis, int64_t value)
{
    return value < axis->rank_count ? axis->ranks[value] : value;
}

static int64_t steps(const Shader *shader, const Wish *wish, const uint8_t *key)
{
    const CookerAxis *axis = &shader->open.axes[wish->axis];
    int64_t wanted = wish->value < 0 ? -1 - wish->value : wish->value;
    int64_t apart = rank_of(axis, get_value(shader, wish->axis, key)) - rank_of(axis, wanted);
    return (apart < 0 ? -apart : apart) + (wish->value < 0);
}

/* Returns whether `key` is nearer to the wishes than `best`. The one that differs in fewer axes is nearer. In a tie,
 * the steps on the first axis decide, then those on the second, and so on. */
static bool is_nearer(const Shader *shader, const Wish *wishes, uint32_t count, const uint8_t *key, const uint8_t *best)
{
    int64_t more_axes = 0, more_steps = 0;
    for (uint32_t at = 0; at < count; at++) {
        int64_t mine = steps(shader, &wishes[at], key), theirs = steps(shader, &wishes[at], best);
        more_axes += (mine != 0) - (theirs != 0);
        more_steps = more_steps ? more_steps : mine - theirs;
    }
    return (more_axes ? more_axes : more_steps) < 0;
}

static CookerResult scan(const Shader *shader, const CookerDefine *defines, size_t count, uint32_t *permutation)
{
    Wish wishes[MAX_VARYING_AXES];
    uint32_t varying = 0;
    for (uint32_t axis = 0; axis < shader->open.axis_count; axis++) {
        Wish wish = {axis, wanted_value(shader, axis, find_define(defines, count, shader->open.axes[axis].name))};
        if (shader->indices[axis].bit_count)
            wishes[varying++] = wish;
    }
    const uint8_t *best, *key;
    TRY(read_permutation(shader, *permutation = 0, &best));
    for (uint32_t at = 1; at < shader->open.permutation_count; at++) {
        TRY(read_permutation(shader, at, &key));
        if (is_nearer(shader, wishes, varying, key, best))
            best = key, *permutation = at;
    }
    return COOKER_OK;
}

CookerResult cooker_find_nearest(const CookerShader *open, const CookerDefine *defines, size_t count,
                                 uint32_t *permutation, CookerDifference *differences, uint32_t *difference_count)
{
    const Shader *shader = (const Shader *)open;
    CookerResult result = cooker_match_permutation(open, defines, count, permutation);
    *difference_count = 0;
    if (result != COOKER_NOT_FOUND)
        return result;
    TRY(scan(shader, defines, count, permutation));
    for (uint32_t axis = 0; axis < open->axis_count; axis++) {
        const CookerAxis *own = &open->axes[axis];
        const CookerDefine *define = find_define(defines, count, own->name);
        int64_t wanted = wanted_value(shader, axis, define);
        CookerDifference difference = {own->name, wanted < 0 ? define->value : own->values[wanted], NULL};
        TRY(value_of(shader, *permutation, axis, &difference.found));
        if (wanted >= 0 && difference.found == difference.wanted)
            continue;
        if (differences)
            differences[*difference_count] = difference;
        ++*difference_count;
    }
    return COOKER_OK;
}
