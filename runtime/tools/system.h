/* These functions hide the operating system from the small programs. All their text is UTF-8, on Windows too. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include <stdio.h>

/* Converts the arguments to UTF-8. Call it first in main, since Windows gives them in a code page that loses most of
 * the world's letters. */
void use_utf8(int *argc, char ***argv);

FILE *open_file(const char *path, const char *mode);
void wait_a_frame(void);

/* Calls `work` on `count` new threads at once, each with its own index from 0, and returns when all have ended. */
void run_on_threads(unsigned count, void (*work)(void *user, unsigned index), void *user);

#endif
