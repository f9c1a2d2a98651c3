/* This part writes the messages for failed lookups and for result codes. */

typedef struct Message {
    char *at;
    size_t room; /* The room does not count the final NUL. */
} Message;

static void say_bytes(Message *message, const void *text, size_t size)
{
    size = size < message->room ? size : message->room;
    memcpy(message->at, text, size);
    message->at += size;
    message->room -= size;
    *message->at = '\0';
}

static void say(Message *message, const char *before, const char *text, const char *after)
{
    const char *parts[] = {before, text ? text : "(undefined)", after};
    for (size_t at = 0; at < COUNT(parts); at++)
        say_bytes(message, parts[at], strlen(parts[at]));
}

static void explain_shader(const CookerBundle *bundle, const char *name, Message *message)
{
    Listed known;
    say(message, "there is no shader '", name, "'; known:");
    for (uint32_t at = 0; at < cooker_shader_count(bundle) && message->room; at++) {
        if (read_listed(bundle, at, &known) != COOKER_OK)
            return;
        say(message, at ? ", " : " ", "", "");
        say_bytes(message, known.name.at, known.name.size);
    }
}

/* Explains what is wrong with one define. Returns false if nothing is wrong with that define by itself. */
static bool explain_define(const Shader *shader, const CookerDefine *define, Message *message)
{
    const CookerShader *open = &shader->open;
    uint8_t key[MAX_KEY] = {0};
    uint32_t axis = find_axis(open, define->name);
    if (axis == COOKER_NONE) {
        say(message, "there is no axis '", define->name, "'; known:");
        for (axis = 0; axis < open->axis_count; axis++)
            say(message, axis ? ", " : " ", open->axes[axis].name, "");
        return true;
    }
    if (put_value(shader, axis, define->value, key))
        return false;
    say(message, "axis ", define->name, " has no value ");
    say(message, "'", define->value, "'; known:");
    for (uint32_t at = 0; at < open->axes[axis].value_count; at++)
        say(message, at ? ", " : " ", open->axes[axis].values[at], "");
    return true;
}

static void explain_permutation(const Shader *shader, const CookerDefine *defines, size_t count, Message *message)
{
    say(message, "shader '", shader->open.name, "': ");
    for (size_t at = 0; at < count; at++) {
        if (!defines[at].name)
            continue;
        if (find_define(defines, at, defines[at].name)) {
            say(message, "axis ", defines[at].name, " is named twice");
            return;
        }
        if (explain_define(shader, &defines[at], message))
            return;
    }
    say(message, "these values were not cooked together; known:", "", "");
    for (uint32_t permutation = 0; permutation < shader->open.permutation_count && message->room; permutation++) {
        const char *value, *separator = "";
        say(message, " {", "", "");
        for (uint32_t axis = 0; axis < shader->open.axis_count; axis++) {
            if (value_of(shader, permutation, axis, &value) == COOKER_OK && value) {
                say(message, separator, shader->open.axes[axis].name, "=");
                say(message, "", value, "");
                separator = ", ";
            }
        }
        say(message, "}", "", "");
    }
}

const char *cooker_explain_miss(const CookerBundle *bundle, const char *name, const CookerDefine *defines,
                                size_t count, char *text, size_t capacity)
{
    Message message = {text, capacity - 1};
    const CookerShader *shader;
    uint32_t permutation;
    if (!capacity)
        return text;
    CookerResult result = cooker_find_shader(bundle, name, &shader);
    if (shader)
        result = cooker_find_permutation(shader, defines, count, &permutation);
    if (result != COOKER_NOT_FOUND)
        say(&message, "", cooker_result_text(result), "");
    else if (shader)
        explain_permutation((const Shader *)shader, defines, count, &message);
    else
        explain_shader(bundle, name, &message);
    cooker_free_shader(shader);
    return text;
}

const char *cooker_result_text(CookerResult result)
{
    static const char *const texts[] = {"no error",
                                        "there is no such shader or permutation",
                                        "this is not a bundle",
                                        "the bundle is newer than this reader",
                                        "the bundle is truncated",
                                        "the bundle is damaged",
                                        "out of memory",
                                        "this is a patch, and it does not lie on the packs that it was made for"};
    return (size_t)result < COUNT(texts) ? texts[result] : "unknown result";
}
