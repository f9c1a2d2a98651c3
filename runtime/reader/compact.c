/* This part expands compact SPIR-V. cooker/bundle/compact.py explains the encoding. */

enum { SPIRV_HEADER_WORDS = 5, OP_FUNCTION = 54, RECENT = 256, REACH = 256, CODE_FRESH = 0, CODE_FAR = 1 };

typedef struct InstructionForm {
    uint32_t first_word;
    Bytes id_mask;
} InstructionForm;

typedef struct Ids {
    uint32_t fresh, last_far, recent_count;
    uint32_t previous[256], recent[RECENT];
} Ids;

static CookerResult read_varint(Bytes *input, uint64_t *number)
{
    *number = 0;
    for (int shift = 0; shift < 35 && input->size; shift += 7) {
        input->size--;
        *number |= (uint64_t)(*input->at & 0x7F) << shift;
        if (*input->at++ < 0x80)
            return COOKER_OK;
    }
    return COOKER_DAMAGED;
}

static uint32_t unzigzag(uint64_t code)
{
    return (uint32_t)(code & 1 ? ~(code >> 1) : code >> 1);
}

static uint32_t move_to_front(Ids *ids, size_t rank, uint32_t id)
{
    memmove(ids->recent + 1, ids->recent, rank * sizeof id);
    return ids->recent[0] = id;
}

/* Decodes one id. `previous` is NULL if the instruction is inside a function. */
static CookerResult decode_id(uint64_t code, Bytes *input, Ids *ids, uint32_t *previous, uint32_t *id)
{
    if (code == CODE_FRESH) {
        *id = ids->fresh;
    } else if (previous) {
        *id = *previous += unzigzag(code - 1);
    } else if (code == CODE_FAR) {
        TRY(read_varint(input, &code));
        ids->last_far += unzigzag(code);
        ids->recent_count += ids->recent_count < RECENT;
        *id = move_to_front(ids, ids->recent_count - 1, ids->last_far);
    } else if (code & 1) {
        uint64_t rank = (code - 3) / 2;
        REQUIRE(rank < ids->recent_count);
        *id = move_to_front(ids, (size_t)rank, ids->recent[rank]);
    } else {
        *id = ids->fresh - (uint32_t)(code / 2);
    }
    if (*id >= ids->fresh && *id - ids->fresh < REACH)
        ids->fresh = *id + 1;
    return COOKER_OK;
}

static CookerResult read_forms(Bytes block, Arena *scratch, InstructionForm **forms, uint64_t *count)
{
    TRY(read_varint(&block, count));
    REQUIRE(*count <= block.size / 3); /* A form's first word takes three bytes or more. */
    TRY(take(scratch, *count, sizeof **forms, forms));
    for (InstructionForm *form = *forms; form < *forms + *count; form++) {
        uint64_t first;
        TRY(read_varint(&block, &first));
        REQUIRE(first >> 16 && first <= UINT32_MAX);
        form->first_word = (uint32_t)first;
        TRY(advance(&block, ((first >> 16) + 6) / 8, &form->id_mask));
    }
    return COOKER_OK;
}

static CookerResult expand_spirv(Bytes block, Bytes input, Arena *scratch, uint32_t *word, const uint32_t *end)
{
    InstructionForm *forms;
    uint64_t form_count, code;
    Ids ids = {1, 0, 0, {0}, {0}};
    bool in_functions = false;
    TRY(read_forms(block, scratch, &forms, &form_count));
    for (int index = 0; index < SPIRV_HEADER_WORDS; index++) {
        TRY(read_varint(&input, &code));
        *word++ = (uint32_t)code;
    }
    while (input.size) {
        TRY(read_varint(&input, &code));
        REQUIRE(code < form_count && forms[code].first_word >> 16 <= (size_t)(end - word));
        const uint8_t *mask = forms[code].id_mask.at;
        uint32_t first = *word++ = forms[code].first_word;
        in_functions |= (first & 0xFFFF) == OP_FUNCTION;
        for (uint32_t operand = 0; operand + 1 < first >> 16; operand++, word++) {
            uint32_t *previous = in_functions ? NULL : &ids.previous[first % 64 * 4 + (operand < 3 ? operand : 3)];
            TRY(read_varint(&input, &code));
            *word = (uint32_t)code;
            if (mask[operand / 8] >> operand % 8 & 1)
                TRY(decode_id(code, &input, &ids, previous, word));
        }
    }
    return word == end ? COOKER_OK : COOKER_DAMAGED;
}
