/* cooker-listen PORT SHADER [NAME=VALUE ...]
 *
 * Acts as an engine without a device. It uses one permutation, and prints a line for each event from the watcher.
 */
#include <stdlib.h>

#include "cooker_live.h"
#include "support.h"

static void print_event(const CookerLiveEvent *event)
{
    if (event->kind == COOKER_LIVE_ERROR) {
        printf("error: %s\n", event->error);
    } else {
        printf(event->kind == COOKER_LIVE_CODE ? "code:" : "layout:");
        for (uint32_t at = 0; at < event->stages->stage_count; at++)
            printf(" %lu", (unsigned long)event->stages->stages[at].spirv_size);
        printf(" bytes\n");
        cooker_free_stage_set(event->stages);
    }
    fflush(stdout);
}

int main(int argc, char **argv)
{
    use_utf8(&argc, &argv);
    if (argc < 3) {
        fputs("usage: cooker-listen PORT SHADER [NAME=VALUE ...]\n", stderr);
        return EXIT_USAGE;
    }
    size_t count = (size_t)argc - 3;
    CookerDefine *defines = NEW(CookerDefine, count);
    for (size_t at = 0; at < count; at++)
        defines[at] = parse_define(argv[3 + at]);
    CookerLive *live = cooker_live_open(NULL, (uint16_t)atoi(argv[1]), NULL);
    if (!live || cooker_live_use(live, 0, argv[2], defines, count, NULL) != COOKER_OK)
        fail("out of memory");
    for (CookerLiveEvent event;; wait_a_frame())
        while (cooker_live_poll(live, &event))
            print_event(&event);
}
