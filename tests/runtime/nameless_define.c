/* Makes every kind of lookup with an array whose unused rest is zero. It prints the results, and then the usage log. */
#include "cooker_usage.h"

int main(int argument_count, char **arguments)
{
    static char data[1 << 16];
    size_t size = argument_count == 2 ? fread(data, 1, sizeof data, fopen(arguments[1], "rb")) : 0;
    const CookerBundle *bundle;
    const CookerShader *shader;
    if (cooker_open(data, size, NULL, &bundle) != COOKER_OK || cooker_find_shader(bundle, "main", &shader) != COOKER_OK)
        return 1;

    CookerDefine cooked[3] = {{NULL, NULL}, {"LEVEL", "2"}}, missing[3] = {{NULL, NULL}, {"LEVEL", "7"}};
    CookerDifference differences[2];
    uint32_t exact = 0, nearest = 0, count;
    char why[256];
    cooker_find_permutation(shader, cooked, 3, &exact);
    cooker_find_nearest(shader, missing, 3, &nearest, differences, &count);
    printf("%u %u\n%s\n", exact, nearest, cooker_explain_miss(bundle, "main", missing, 3, why, sizeof why));

    CookerUsage *usage = cooker_usage_open_file(stdout, NULL);
    cooker_usage_find_permutation(usage, shader, missing, 3, NULL, 0, &exact);
    cooker_usage_match_permutation(usage, shader, missing, 3, "k", 1, &exact);
    return !cooker_usage_close(usage);
}
