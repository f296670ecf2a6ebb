/* page.h - a report as one HTML file. */
#ifndef SW_CLI_REPORT_PAGE_H
#define SW_CLI_REPORT_PAGE_H

#include "../files.h"
#include "../options.h"
#include "seawall/details.h"

typedef struct subject {
    const settings *chosen;
    word_list words;        /* the command line */
    const sw_source *input; /* what was compiled */
    const sw_details *details;
    const sw_run_statistics *run; /* or NULL */
    const char *statistics;       /* the document of --stats */
} subject;

bytes make_page(const subject *about);

#endif
