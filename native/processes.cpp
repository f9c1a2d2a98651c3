// Ties a worker process to its parent, bounds its memory and lowers its priority.
#include "binding.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#else
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <thread>
#endif

// A system may refuse each of these, as when a stricter limit is in force. The worker then runs without it.
namespace {

#ifdef _WIN32

// Creates a job object, whose handle stays open until this process ends.
HANDLE new_job(DWORD limits, std::size_t memory = 0) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION settings = {};
    settings.BasicLimitInformation.LimitFlags = limits;
    settings.ProcessMemoryLimit = memory;
    const HANDLE job = CreateJobObjectW(nullptr, nullptr);
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &settings, sizeof settings);
    return job;
}

void adopt_worker(unsigned pid) {
    static const HANDLE job = new_job(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE);
    if (const HANDLE worker = OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, FALSE, pid)) {
        AssignProcessToJobObject(job, worker);
        CloseHandle(worker);
    }
}

// The worker needs a job of its own, because in a virtual environment the parent has adopted only Python's launcher.
// The second flag makes a crash end the process, and not wait in a dialog.
void become_worker(int, std::size_t memory, bool low_priority) {
    const DWORD limits = JOB_OBJECT_LIMIT_PROCESS_MEMORY | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    AssignProcessToJobObject(new_job(limits, memory), GetCurrentProcess());
    if (low_priority) SetPriorityClass(GetCurrentProcess(), BELOW_NORMAL_PRIORITY_CLASS);
}

#else

void adopt_worker(unsigned) {}

void become_worker(int pipe, std::size_t memory, bool low_priority) {
    const rlimit limit = {memory, memory};
    setrlimit(RLIMIT_DATA, &limit);
    if (low_priority) setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 10);
    std::thread([pipe] {
        pollfd input = {pipe, POLLHUP, 0};
        while (poll(&input, 1, -1) < 0 && errno == EINTR) {
        }
        if (input.revents & POLLHUP) _exit(0);
    }).detach();
}

#endif

}  // namespace

void bind_processes(nb::module_& module) {
    module.def("adopt_worker", adopt_worker);
    module.def("become_worker", become_worker);
}
