/* cache.c - keeps what clang made, which takes a hundred times as long as the rest of a build.
 *
 * A key's hash picks one of a fixed number of files, so the folder stays bounded with nothing to clean up.
 * The file holds the whole key and a checksum, so neither a collision nor damage can give a wrong value.
 * Files are replaced by renaming, so readers need no lock. */
#define _POSIX_C_SOURCE 200809L
#include <limits.h>

#include "program.h"

enum { SLOTS = 4096, PARTS = 3, LARGEST_PART = 1 << 28 };

typedef struct header {
    char magic[8]; /* its last character is the format's version */
    uint64_t sizes[PARTS], checksum;
} header;

static bool find_path(const blob *key, char path[PATH_MAX])
{
    const char *chosen = getenv("SEAWALL_CACHE"), *usual = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool is_chosen = chosen && chosen[0], is_usual = usual && usual[0];
    if (is_chosen ? strcmp(chosen, "off") == 0 : !is_usual && !home)
        return false;
    unsigned slot = (unsigned)(sw_cl_hash(EMPTY_HASH, key->data, key->size) >> 32) % SLOTS;
    const char *rest = is_chosen ? "" : is_usual ? "/seawall/opencl" : "/.cache/seawall/opencl";
    return snprintf(path, PATH_MAX, "%s%s/%03x",
                    is_chosen  ? chosen
                    : is_usual ? usual
                               : home,
                    rest, slot) < PATH_MAX;
}

static header header_for(const blob parts[PARTS])
{
    header made = {.magic = {'S', 'W', 'C', 'A', 'C', 'H', 'E', '1'}, .checksum = EMPTY_HASH};
    for (size_t i = 0; i < PARTS; i++) {
        made.sizes[i] = parts[i].size;
        made.checksum = sw_cl_hash(made.checksum, parts[i].data, parts[i].size);
    }
    return made;
}

static bool read_parts(FILE *file, blob parts[PARTS])
{
    header found;
    if (fread(&found, sizeof found, 1, file) != 1)
        return false;
    for (size_t i = 0; i < PARTS; i++) {
        parts[i] =
            (blob){found.sizes[i] <= LARGEST_PART ? calloc(found.sizes[i] + 1, 1) : NULL, found.sizes[i]};
        if (!parts[i].data || fread(parts[i].data, 1, parts[i].size, file) != parts[i].size)
            return false;
    }
    header wanted = header_for(parts);
    return memcmp(&found, &wanted, sizeof found) == 0;
}

bool sw_cl_look_up(const blob *key, blob *value, blob *messages)
{
    char path[PATH_MAX];
    FILE *file = find_path(key, path) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    blob parts[PARTS] = {0};
    bool is_found = read_parts(file, parts) && parts[0].size == key->size &&
                    memcmp(parts[0].data, key->data, key->size) == 0;
    fclose(file);
    for (size_t i = 0; i < (is_found ? 1 : PARTS); i++)
        free(parts[i].data);
    if (is_found) {
        *value = parts[1];
        *messages = parts[2];
    }
    return is_found;
}

void sw_cl_remember(const blob *key, const blob *value, const blob *messages)
{
    char path[PATH_MAX];
    header start = header_for((blob[]){*key, *value, *messages});
    if (find_path(key, path))
        sw_cl_write_file(path, (blob[]){{(uint8_t *)&start, sizeof start}, *key, *value, *messages},
                         1 + PARTS);
}
