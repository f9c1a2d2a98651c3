// cooker._native. Each call is documented in cooker/_native.pyi.
#include "binding.h"

#ifndef _WIN32
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <thread>
#endif

namespace {

void exit_when_input_closes() {
#ifndef _WIN32
    std::thread([] {
        pollfd input = {STDIN_FILENO, POLLHUP, 0};
        while (poll(&input, 1, -1) < 0 && errno == EINTR) {
        }
        if (input.revents & POLLHUP) _exit(0);
    }).detach();
#endif
}

}  // namespace

NB_MODULE(_native, module) {
    module.def("source_digest", [] { return COOKER_SOURCE_DIGEST; });
    module.def("exit_when_input_closes", exit_when_input_closes);
    bind_chunks(module);
    bind_glslang(module);
    bind_instructions(module);
    bind_passes(module);
    bind_spirv_tools(module);
}
