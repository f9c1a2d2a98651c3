/* What the small programs need of the system. All their text is UTF-8, on Windows too. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include <stdio.h>

/* Call it first in main. Windows gives the arguments in a code page, which loses most of the world's letters. */
void use_utf8(int *argc, char ***argv);

FILE *open_file(const char *path, const char *mode);
void wait_a_frame(void);

/* Calls `work` on `count` new threads at once, each with its own index from 0, and returns when all have ended. */
void run_on_threads(unsigned count, void (*work)(void *user, unsigned index), void *user);

#endif
