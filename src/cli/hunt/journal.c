/* journal.c - the variants that are done. Hunts may share the file, so each line is one write at its end. */
#define _POSIX_C_SOURCE 200809L

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hunt.h"

#define JOURNAL_NAME "journal-v1"

typedef struct journal_entry {
    uint64_t key, seed, findings;
} journal_entry;

static int compare_entries(const void *left, const void *right)
{
    const journal_entry *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->seed > b->seed) - (a->seed < b->seed);
}

static bool read_entry(const char *line, journal_entry *entry)
{
    return read_count(&line, &entry->key) && *line++ == ' ' && read_count(&line, &entry->seed) &&
           *line++ == ' ' && read_count(&line, &entry->findings) && *line == '\n';
}

static void append_line(const journal *self, const char *line)
{
    if (write(self->file, line, strlen(line)) != (ssize_t)strlen(line))
        fail(EXIT_INVALID, NULL, "cannot write the journal: %s", strerror(errno));
}

/* A line that was cut short is passed over, so its variant is done again. It is ended in a way that keeps it
 * unreadable, lest it spoil the next. */
journal open_journal(const char *folder)
{
    char *path = format_text("%s/" JOURNAL_NAME, folder), line[80] = "\n";
    journal self = {.file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666)};
    FILE *lines = self.file >= 0 ? fopen(path, "r") : NULL;
    if (!lines)
        fail(EXIT_INVALID, path, "cannot open the journal: %s", strerror(errno));
    size_t capacity = 0;
    for (;;) {
        if (self.count == capacity)
            self.entries = or_out_of_memory(
                realloc(self.entries, (capacity = 2 * capacity + 64) * sizeof(journal_entry)));
        if (!fgets(line, sizeof line, lines))
            break;
        self.count += read_entry(line, &self.entries[self.count]);
    }
    if (!strchr(line, '\n'))
        append_line(&self, "?\n");
    qsort(self.entries, self.count, sizeof(journal_entry), compare_entries);
    fclose(lines);
    free(path);
    return self;
}

bool look_up_variant(const journal *self, uint64_t key, uint64_t seed, unsigned *findings)
{
    const journal_entry *found =
        bsearch(&(journal_entry){key, seed, 0}, self->entries, self->count, sizeof *found, compare_entries);
    *findings = found ? (unsigned)found->findings : 0;
    return found;
}

void note_variant(const journal *self, uint64_t key, uint64_t seed, unsigned findings)
{
    char line[80];
    snprintf(line, sizeof line, "%" PRIu64 " %" PRIu64 " %u\n", key, seed, findings);
    append_line(self, line);
}

void close_journal(journal *self)
{
    close(self->file);
    free(self->entries);
}
