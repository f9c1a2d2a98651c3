#define _POSIX_C_SOURCE 200809L

#include "system.h"

#include <stdlib.h>

#include "support.h"

typedef struct Task {
    void (*work)(void *user, unsigned index);
    void *user;
    unsigned index;
} Task;

#ifdef _WIN32

#include <process.h>
#include <windows.h>

#include <shellapi.h>

static UINT console_code_page;

static void restore_console(void)
{
    fflush(stdout);
    SetConsoleOutputCP(console_code_page);
}

void use_utf8(int *argc, char ***argv)
{
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), argc);
    *argv = NEW(char *, (size_t)*argc + 1);
    for (int at = 0; at < *argc; at++) {
        int size = WideCharToMultiByte(CP_UTF8, 0, wide[at], -1, NULL, 0, NULL, NULL);
        (*argv)[at] = NEW(char, (size_t)size);
        WideCharToMultiByte(CP_UTF8, 0, wide[at], -1, (*argv)[at], size, NULL, NULL);
    }
    LocalFree(wide);
    console_code_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8))
        atexit(restore_console);
}

static wchar_t *widen(const char *text)
{
    int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = NEW(wchar_t, (size_t)length);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
    return wide;
}

FILE *open_file(const char *path, const char *mode)
{
    wchar_t *wide_path = widen(path), *wide_mode = widen(mode);
    FILE *file = _wfopen(wide_path, wide_mode);
    free(wide_path);
    free(wide_mode);
    return file;
}

void wait_a_frame(void)
{
    Sleep(10);
}

typedef HANDLE Thread;

static unsigned __stdcall run_task(void *argument)
{
    const Task *task = argument;
    task->work(task->user, task->index);
    return 0;
}

static bool start_thread(Thread *thread, Task *task)
{
    *thread = (HANDLE)_beginthreadex(NULL, 0, run_task, task, 0, NULL);
    return *thread != NULL;
}

static void join_thread(Thread thread)
{
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

#else

#include <pthread.h>
#include <time.h>

void use_utf8(int *argc, char ***argv)
{
    (void)argc, (void)argv;
}

FILE *open_file(const char *path, const char *mode)
{
    return fopen(path, mode);
}

void wait_a_frame(void)
{
    nanosleep(&(struct timespec){0, 10 * 1000 * 1000}, NULL);
}

typedef pthread_t Thread;

static void *run_task(void *argument)
{
    const Task *task = argument;
    task->work(task->user, task->index);
    return NULL;
}

static bool start_thread(Thread *thread, Task *task)
{
    return !pthread_create(thread, NULL, run_task, task);
}

static void join_thread(Thread thread)
{
    pthread_join(thread, NULL);
}

#endif

void run_on_threads(unsigned count, void (*work)(void *user, unsigned index), void *user)
{
    Thread *threads = NEW(Thread, count);
    Task *tasks = NEW(Task, count);
    for (unsigned at = 0; at < count; at++) {
        tasks[at] = (Task){work, user, at};
        if (!start_thread(&threads[at], &tasks[at]))
            fail("cannot start a thread");
    }
    for (unsigned at = 0; at < count; at++)
        join_thread(threads[at]);
    free(tasks);
    free(threads);
}
