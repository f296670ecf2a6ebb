/* apart.h - work in a process of its own, so that a driver's crash can be reported and outlived. */
#ifndef SW_CLI_APART_H
#define SW_CLI_APART_H

#include "seawall/seawall.h"

/* Zeroed memory that both processes see. It lasts until the command ends. */
void *share_memory(size_t size);

/* For a child: it gets the signal when its parent ends, where the system can do that. */
void end_with_parent(int parent, int signal);

/* Forks, or exits. The child, which gets 0, does not outlive its parent. */
int start_apart(void);

/* False if the work crashed. If it fails, the command exits as it did.
 * Open the device inside the work, as a driver's threads do not survive a fork. */
bool work_apart(void (*work)(void *), void *state);

/* Says that the driver crashed on that file, and returns the status that stands for it. */
sw_status report_crash(const char *path);

#endif
